"""Faults inside a clip: one detector a module, and the check that runs them."""
