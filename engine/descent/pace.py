"""How fast a descent is played."""

from math import inf

FLAT_OUT = inf


def steps_per_second(speed: float | None, step: int) -> float:
    """The chosen speed or, by default, the first dozen steps one by one and then about threefold each second."""
    return speed or max(4.0, 1.15 * (step - 8))
