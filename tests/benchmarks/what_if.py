"""From a move of the mouse on a what-if curve to the new forecast and curves on the screen."""

from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from .editing import TWO_FRAMES
from .live import longest_hold, settle, spin, window_on
from .measure import Row, duration, made_up, table_of


def rows():
    for length, width, degree in ((1_000_000, 50, 1), (1_000_000, 3, 17), (3000, 80, 3)):
        with window_on(table_of(*made_up(length, width))) as window:
            window.document.set_model(window.document.spec.with_degree(degree))
            settle(window)
            hold = longest_hold(window, lambda: window.views.open("what_if"))
            page = window.views.open("what_if")
            page.solver.set_goal(0.0)
            settle(window)
            (usual, processor), (worst, _same) = np.percentile(drag(window, page), (50, 95), axis=0)
            size = f"{length:,} rows, {width} features, {width * degree} terms"
            size += ", with the scene" if page.scene.isVisible() else ""
        result = (
            f"{duration(usual)} ({duration(processor)} by processor time), {duration(worst)} at the 95th percentile"
        )
        yield Row(f"Dragging a curve, {size}", "", result, "two frames, 33 ms", worst <= TWO_FRAMES)
        yield Row(f"Event loop held, opening the curves, {size}", "", duration(hold), "100 ms", hold <= 0.1)


def drag(window, page):
    """Each move's time and processor time, until all that it changed is painted."""
    view, handle, left, times = page.grid.views[0], window.windowHandle(), Qt.MouseButton.LeftButton, []
    start, keys = view.mapTo(window, view.box.center().toPoint()), Qt.KeyboardModifier.NoModifier
    QTest.mousePress(handle, left, keys, start)
    for across in [*range(-40, 40, 2), *range(40, -40, -2)]:
        spin(0.01)
        value, curves, begun = view.value, page.grid._curves, np.array([perf_counter(), process_time()])
        QTest.mouseEvent(QTest.MouseAction.MouseMove, handle, left, keys, start + QPoint(across, 0))
        QApplication.processEvents()
        times.append([perf_counter(), process_time()] - begun)
        assert view.value != value and page.grid._curves and page.grid._curves is not curves  # Painting computes them.
    QTest.mouseRelease(handle, left, keys, start)
    return times
