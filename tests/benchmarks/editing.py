"""From a cell edit to the new exact coefficients on the screen."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, QObject
from sklearn.linear_model import LinearRegression

from engine.data.read.frames import read_frame
from engine.data.read.grid_to_table import ReadOptions

from .live import settle, spin, until, window_on
from .measure import Row, agree, best_of, duration, faster, made_up, table_of

TWO_FRAMES = 2 / 60
WORK = "From a cell edit to new exact coefficients on screen"


def rows():
    x, y = made_up(1_000_000, 10)
    with window_on(table_of(x, y)) as window:
        ours, theirs = [], []
        for turn in range(7):
            x[3, 0] = turn
            ours.append(delay(window, str(turn)))
            (time,), (model,) = best_of(lambda: LinearRegression().fit(x, y), repeats=1)
            theirs.append(time)
            agree(window.session.snapshot.current.estimates, [model.intercept_, *model.coef_])
    yield faster(f"{WORK}, 1,000,000 × 10", "one scikit-learn fit", np.median(ours), np.median(theirs), 2)
    for size in (8, 1000, 10_000):
        with window_on(table_of(*made_up(size, 2 if size < 10 else 10))) as window:
            usual = np.median([delay(window, str(turn)) for turn in range(15)])
        yield Row(f"{WORK}, {size:,} rows", "", duration(usual), "two frames, 33 ms", usual <= TWO_FRAMES)
    yield twenty_years_of_days()


def twenty_years_of_days():
    days = np.arange(7305)
    sales = 500 + days / 20 + 60 * (days % 7 == 2) + np.random.default_rng(0).normal(0, 20, len(days))
    table = read_frame({"date": np.datetime64("2005-01-01") + days, "sales": sales}, ReadOptions()).table
    with window_on(table) as window:
        times, cells, session = [], window.table.model, window.session
        for turn in range(7):
            settle(window)
            before, start = session.snapshot.current.forecasts.values, perf_counter()
            cells.setData(cells.index(len(days) - 1, 1), str(900 + turn))
            until(lambda: session.snapshot.current)
            window.repaint()
            times.append(perf_counter() - start)
            assert (session.snapshot.current.forecasts.values != before).any()
    usual = np.median(times)
    return Row("From a cell edit to a new forecast, twenty years of days", "", duration(usual), "250 ms", usual <= 0.25)


class Painted(QObject):
    """Notes when the coefficients are first painted with the session's present answer."""

    done = False

    def __init__(self, window):
        super().__init__()
        self._session, self._tables = window.session, window.model.coefficients.tables

    def eventFilter(self, _watched, event):
        if event.type() == QEvent.Type.Paint:
            snapshot, table = self._session.snapshot, self._tables.table
            if table is snapshot.early_coefficients or (
                snapshot.current and table.rows[1][2] == snapshot.current.estimates[1]
            ):
                self.done, self.slope = True, table.rows[1][2]
        return False


def delay(window, text):
    """It ends with the turn of the event loop that paints them, and so includes the rest of that frame."""
    window.model.estimates.restore_view(True)
    settle(window)
    painted, cells, start = Painted(window), window.table.model, perf_counter()
    window.model.coefficients.viewport().installEventFilter(painted)
    cells.setData(cells.index(3, 0), text)
    until(lambda: painted.done)
    taken = perf_counter() - start
    window.model.coefficients.viewport().removeEventFilter(painted)
    window.autosave.clear()  # It would share the processor with the other side.
    settle(window)
    assert painted.slope == window.session.snapshot.current.estimates[1]
    spin(0.15)
    return taken
