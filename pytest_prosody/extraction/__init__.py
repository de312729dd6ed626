"""Pitch, speech segments, word times and traits, summarised as a Measurement."""
