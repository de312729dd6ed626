"""Whole calls: who speaks when, and whose turn it is."""
