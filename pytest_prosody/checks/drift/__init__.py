"""Drift from golden audio or from a stored baseline."""
