"""Inverse prediction where the forecast or its band is no polynomial: crossings are bracketed, then bisected."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.prediction.forecasts import Forecasts
from engine.progress import standing_at

ForecastsAt = Callable[[Floats, Ints], Forecasts]
"""Of some rows, each with the unknown at a place. Its fitted range runs from −1 to 1."""

_REACH = np.geomspace(1, 1000, 30)[1:]
_PLACES = np.concatenate([-_REACH[::-1], np.linspace(-1, 1, 81), _REACH])
_HALVINGS, _ROWS_AT_ONCE = 42, 1024


def search(forecasts_at: ForecastsAt, targets: Floats, of_mean: bool) -> tuple[Floats, Floats]:
    """As places: each row's value with its limits, and all its answers with theirs. `of_mean` chooses the band.

    An answer beyond the fitted range counts only if none is within it. Limits are the nearest crossings.
    """
    chosen, found = np.full((len(targets), 3), np.nan), []
    for row, (roots, ends) in enumerate(_crossings(forecasts_at, targets, of_mean)):
        counted = [root for root in roots if abs(root) <= 1] or sorted(roots, key=abs)[:1]
        found.append([_with_limits(root, ends) for root in counted])
        if len(found[row]) == 1:
            chosen[row] = found[row][0]
    answers = np.full((len(targets), max([1, *map(len, found)]), 3), np.nan)
    for row, each in enumerate(found):
        answers[row, : len(each)] = np.reshape(each, (-1, 3))
    return chosen, answers


def _with_limits(root: float, ends: Sequence[float]) -> tuple[float, float, float]:
    below, above = [end for end in ends if end <= root], [end for end in ends if end >= root]
    return (root, max(below), min(above)) if below and above else (root, np.nan, np.nan)


def _crossings(forecasts_at: ForecastsAt, targets: Floats, of_mean: bool) -> Iterator[tuple[list[float], list[float]]]:
    """For each row, where the forecast crosses its target, and where the band's edges do."""

    def misses(places: Floats, rows: Ints) -> Floats:
        """Of the forecast and of both edges. An edge's is negative just where it leaves the target outside."""
        found, goals = forecasts_at(places, rows), targets[rows]
        low, high = (found.mean_low, found.mean_high) if of_mean else (found.low, found.high)
        return np.array([found.values - goals, goals - low, high - goals])

    for start in range(0, len(targets), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(targets)))
        with standing_at(start / len(targets)):
            grid = misses(np.tile(_PLACES, len(rows)), rows.repeat(len(_PLACES))).reshape(3, len(rows), -1)
            before, after = grid[..., :-1], grid[..., 1:]
            curves, whose, nodes = np.nonzero(((before < 0) != (after < 0)) & ~np.isnan(before + after))
            places, widths, rising = _PLACES[nodes], np.diff(_PLACES)[nodes], before[curves, whose, nodes] < 0
            for _halving in range(_HALVINGS if len(nodes) else 0):
                widths /= 2
                places += widths * ((misses(places + widths, rows[whose])[curves, np.arange(len(nodes))] < 0) == rising)
        found: list[tuple[list[float], list[float]]] = [([], []) for _row in rows]
        for row, of_edge, place in zip(whose.tolist(), (curves > 0).tolist(), places.tolist(), strict=True):
            found[row][of_edge].append(place)
        yield from found
