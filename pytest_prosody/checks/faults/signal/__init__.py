"""Faults of the signal, which need neither words nor a language."""
