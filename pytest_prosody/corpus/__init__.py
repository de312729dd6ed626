"""Building, calibrating and describing a reference table from recordings."""
