"""Holds NumPy's BLAS to one thread while Planefit computes in someone else's program, as `main.py` does in its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit, _calls = Lock(), ExitStack(), list[None]()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the last of several calls at once gives it back."""
    with _lock:
        if not _calls:
            _limit.enter_context(_libraries().limit(limits=1))
        _calls.append(None)
    try:
        yield
    finally:
        with _lock:
            _calls.pop()
            if not _calls:
                _limit.close()
