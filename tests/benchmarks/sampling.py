"""The bootstrap beside a loop of `lstsq`, and orbiting a fan of planes."""

from dataclasses import replace
from itertools import count

import numpy as np

from engine import fit
from engine.analysis.sampling.samples import Bootstrap

from .live import window_on
from .measure import Row, agree, best_of, duration, faster, made_up, table_of

FRAMES = 20


def rows():
    yield refitting()
    with window_on(table_of(*made_up(100, 2))) as window:
        yield orbiting(window)


def refitting():
    x, y = made_up(1000, 5)
    table, design = table_of(x, y), np.column_stack([np.ones(1000), x])

    def loop():
        """It draws the same rows."""
        draws = (rows for batch in range(32) for rows in np.random.default_rng(batch).integers(0, 1000, (64, 1000)))
        return [np.linalg.lstsq(design[rows], y[rows])[0] for rows, _each in zip(draws, range(2000), strict=False)]

    times, answers = best_of(lambda: Bootstrap.of(fit(table), 2000).estimates, loop)
    agree(*answers)
    return faster("2,000 bootstrap refits, 1,000 × 5", "a loop of `lstsq`", *times, 4)


def orbiting(window):
    view, turns = window.scene.view, count()
    window.scene.settle()
    samples = Bootstrap.of(window.session.snapshot.analysis, 200)

    def orbit(shown):
        window.scene.show_samples(shown)
        for _ in range(FRAMES):
            view.set_pose(replace(view.pose, azimuth=next(turns) % 360 - 180.0))
            view.frame()

    (fan, plain), _ = best_of(lambda: orbit(samples), lambda: orbit(None))
    result = f"{duration(fan / FRAMES)} a frame, against {duration(plain / FRAMES)}"
    return Row("Orbiting a fan of 200 planes", "no fan", result, "33 ms", fan / FRAMES < 1 / 30)
