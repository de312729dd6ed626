"""The other kinds that damage to the signal sets off."""

MISHEARD = ("wrong_words", "garbled")
MISMEASURED = ("pitch_step", "pace_drift")
