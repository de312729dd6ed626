"""Faults of the words."""
