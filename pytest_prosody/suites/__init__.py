"""The YAML format and how a case runs, free of pytest."""
