import pytest


@pytest.fixture(scope="session")
def synthesize():
    """Piper, a real and stochastic text-to-speech system. Its voice is a 60 MB download."""
    pytest.importorskip("piper_tts", reason="needs Piper: pip install '.[examples]'")
    from piper_voice import RATE, say

    return lambda line: (say(line), RATE)
