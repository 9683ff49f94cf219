"""The scene beside matplotlib's mplot3d, and under the mouse."""

from dataclasses import replace
from itertools import count
from time import perf_counter

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from .live import window_on
from .measure import Row, best_of, duration, faster, made_up, table_of, within

FRAMES = 10


def rows():
    for size in (1000, 100_000):
        x, y = made_up(size, 2)
        with window_on(table_of(x, y)) as window:
            yield from frames(window, size)
    with window_on(table_of(*made_up(1_000_000, 10))) as window:
        yield hovering(window)


def frames(window, size):
    """Both sides draw the same points, lines and planes at the same size, up to finished pixels."""
    scene, playback, turns = window.scene, window.playback, count()
    view, exact = scene.view, playback.snapshot.analysis.fit.coefficients
    playback.set_coefficients(exact)
    scene.settle()
    content = view.content

    def ours(racers=1):
        for _ in range(FRAMES):
            turn = next(turns)
            view.show_content(replace(content, models=np.array([swung(exact, turn + 5 * k) for k in range(racers)])))
            view.frame()

    figure = mplot3d(content.picture, view.width(), view.height())
    (mine, race, theirs), _ = best_of(
        ours, lambda: ours(6), lambda: [figure(swung(exact, next(turns))) for _ in range(FRAMES)]
    )
    work = f"A frame with a moving plane, {size:,} rows ({len(content.picture.points.rows):,} drawn by both)"
    yield faster(work, "mplot3d", mine / FRAMES, theirs / FRAMES, 5)
    yield within(f"A frame with six planes, {size:,} rows", "one plane", race / FRAMES, mine / FRAMES, 1.5)


def swung(coefficients, turn):
    return coefficients * (1 + 0.2 * np.sin(turn / 5))


def mplot3d(picture, width, height):
    """A function that redraws the picture for other coefficients."""

    def in_units(places):
        return np.column_stack([axis.from_box(part) for axis, part in zip(picture.axes, places.T, strict=True)])

    figure = Figure((width / 100, height / 100), 100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1), projection="3d")
    places, side = picture.points.at(picture.analysis.fit.coefficients), round(len(picture.mesh.xy) ** 0.5)
    drops = in_units(picture.drops(places, None)).reshape(-1, 2, 3)
    axes.scatter(*in_units(places).T, s=12)
    axes.plot(*np.concatenate([drops, np.nan * drops[:, :1]], axis=1).reshape(-1, 3).T, linewidth=0.5, alpha=0.3)
    axes.scatter(*drops[:, 1].T, s=2, c="grey", depthshade=False)
    axes.plot_wireframe(*in_units(picture.exact[0]).T.reshape(3, side, side), rcount=1, ccount=1, linestyle="--")
    for name, axis in zip("xyz", picture.axes, strict=True):
        axes.set(**{f"{name}label": axis.name, f"{name}lim": (axis.low, axis.high)})
    axes.view_init(35, -75)
    tables = []

    def redraw(coefficients):
        while tables:
            tables.pop().remove()
        grids = in_units(picture.surfaces(coefficients)[0]).T.reshape(3, side, side)
        tables.append(axes.plot_surface(*grids, rcount=8, ccount=8, color="orange", edgecolor="darkorange", alpha=0.3))
        canvas.draw()
        return canvas

    return redraw


def hovering(window):
    """From the mouse's move to the painted tooltip."""
    window.scene.settle()
    view, delays = window.scene.view, []
    places = view.content.places(view.content.picture.points)[:100]
    for x, y in view.camera().project(places).astype(int).tolist():
        start = perf_counter()
        QTest.mouseMove(window.windowHandle(), view.mapTo(window, QPoint(x, y)))
        QApplication.processEvents()
        delays.append(perf_counter() - start)
        assert "residual" in QToolTip.text()
    usual, slow = np.percentile(delays, (50, 95))
    result = f"{duration(usual)}, and {duration(slow)} at the 95th percentile"
    return Row("Hovering at 1,000,000 × 10", "", result, "16.7 ms", slow < 1 / 60)
