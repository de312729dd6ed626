"""Keeping NumPy's matrix products on one thread while samples are read.

Ours are small, and the threads that they wake then spin on the cores that the word timer needs.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

_CHANGING = Lock()
_LIMIT = ExitStack()
_users = 0


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last to leave lifts it."""
    global _users
    with _CHANGING:
        if not _users:
            _LIMIT.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _CHANGING:
            _users -= 1
            if not _users:
                _LIMIT.close()
