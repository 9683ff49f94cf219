"""How long work says how far it is and learns that it is no longer wanted, without knowing who runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event


class Cancelled(Exception):
    """Raised at a checkpoint of work that nobody waits for any more."""


listener: ContextVar[Callable[[float | None], None]] = ContextVar("listener")


def checkpoint(fraction: float | None = None) -> None:
    """Report the fraction done, if known. In a background job that was cancelled, this raises `Cancelled`."""
    if report := listener.get(None):
        report(fraction)


@contextmanager
def standing_at(fraction: float) -> Iterator[None]:
    """For one part of a longer work: whatever the part says of itself, the whole reports this fraction."""
    report = listener.get(lambda _fraction: None)
    token = listener.set(lambda _part: report(fraction))
    try:
        report(fraction)
        yield
    finally:
        listener.reset(token)


@contextmanager
def held_until(free: Event) -> Iterator[None]:
    """For work that gives way to other work: it waits at each checkpoint until `free` is set, or it is cancelled."""
    report = listener.get(lambda _fraction: None)

    def wait(fraction: float | None) -> None:
        report(fraction)
        while not free.wait(0.02):
            report(None)

    token = listener.set(wait)
    try:
        yield
    finally:
        listener.reset(token)
