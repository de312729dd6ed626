"""Strata, distributions and the table format."""
