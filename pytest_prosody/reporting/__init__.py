"""Every rendering of a check's record."""
