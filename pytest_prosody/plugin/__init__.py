"""Options, hooks, fixtures and assertions. The only package that imports pytest."""
