"""How long work says how far it is and learns that it is no longer wanted, without knowing who runs it."""

from collections.abc import Callable
from contextvars import ContextVar


class Cancelled(Exception):
    """Raised at a checkpoint of work that nobody waits for any more."""


listener: ContextVar[Callable[[float | None], None]] = ContextVar("listener")


def checkpoint(fraction: float | None = None) -> None:
    """Report the fraction done, if known. In a background job that was cancelled, this raises `Cancelled`."""
    if report := listener.get(None):
        report(fraction)
