"""What every benchmark shares: made-up data, timing, and a row of the results."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from engine import Table


@dataclass
class Row:
    work: str
    beside: str
    result: str
    target: str = ""
    met: bool = True


def best_of(*works, repeats=5):
    """Each work's least time and its answer. The sides take turns, so that they meet the same machine."""
    times, answers = [np.inf] * len(works), [None] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            start = perf_counter()
            answers[index] = work()
            times[index] = min(times[index], perf_counter() - start)
    return times, answers


def faster(work, beside, ours, theirs, target=None):
    result = f"{ratio(theirs / ours)} as fast ({duration(ours)} against {duration(theirs)})"
    return Row(work, beside, result, f"{target:g}x" if target else "", theirs / ours >= (target or 0))


def within(work, beside, ours, theirs, target=None):
    result = f"{ratio(ours / theirs)} the time ({duration(ours)} against {duration(theirs)})"
    return Row(work, beside, result, f"within {target:g}x" if target else "", ours / theirs <= (target or np.inf))


def ratio(value):
    return f"{float(f'{value:.2g}'):,g}x"


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def made_up(rows, width, seed=0):
    """Mildly correlated features of unequal size, and a noisy linear target."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    y = x @ random.normal(size=width) + 3 + random.normal(size=rows)
    return (x + random.normal(size=width)) * 10 ** random.uniform(-1, 3, width), y


def table_of(x, y):
    return Table.from_columns({**{f"x{j}": column for j, column in enumerate(x.T)}, "y": y})


def agree(ours, theirs, tolerance=1e-7):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance)
