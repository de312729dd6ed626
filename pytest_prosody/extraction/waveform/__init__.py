"""Marks of damage in the waveform. Levels are in dB against the turn's loud speech."""
