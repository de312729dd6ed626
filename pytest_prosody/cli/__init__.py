"""The pytest-prosody command."""
