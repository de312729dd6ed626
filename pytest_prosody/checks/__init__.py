"""Regime, drift and fault checks, each of which gives a Report."""
