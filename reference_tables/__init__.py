"""The embedded reference table, its inputs, and the scripts that make it."""
