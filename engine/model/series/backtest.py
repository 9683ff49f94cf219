"""How far off the forecasts would have been from earlier starting points, against a simple rule."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.series.history import History, estimable_terms
from engine.model.series.regression import fit_series

_STARTS = 4
_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Backtest:
    """An entry for each start and each row forecast from it, by start and then by time; in the target's units."""

    horizon: int
    lag: int
    """The simple rule repeats the value this many periods before: a week of days, a year, or 1 for the last value."""
    starts: Ints
    """The first row of the history that the entry's fit did not see."""
    rows: Ints
    actual: Floats
    value: Floats
    low: Floats
    high: Floats
    naive: Floats

    def from_start(self, start: int) -> "Backtest":
        own = {name: each[self.starts == start] for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return Backtest(**vars(self) | own)

    @property
    def saw_few_cycles(self) -> bool:
        """Whether some fit had seen less than two rounds of the seasons."""
        return bool(self.starts.min() < 2 * self.lag)

    @property
    def mae(self) -> float:
        return float(np.abs(self.value - self.actual).mean())

    @property
    def naive_mae(self) -> float:
        return float(np.abs(self.naive - self.actual).mean())

    @property
    def coverage(self) -> float:
        """The share of the values that lay within their limits, give or take rounding."""
        rounding = 1e-9 * np.abs(self.actual)
        return float(((self.low - rounding <= self.actual) & (self.actual <= self.high + rounding)).mean())


def _repeated(history: History, start: int, rows: Ints, lag: int) -> Floats:
    """The latest value before the start that is a whole number of lags before each row, or else the last value."""
    latest = np.full(lag, -1)
    np.maximum.at(latest, history.periods[:start] % lag, np.arange(start))
    return np.asarray(history.target[:start][latest[history.periods[rows] % lag]])


def _fewest_rows(history: History) -> int:
    return len(history.terms("feature")) + _FEWEST_ROWS


def _earliest_start(history: History, periods: Ints) -> int:
    """After half of the rows and, if that leaves some to test on, after enough of them for the model's seasons."""
    count = len(periods)

    def seasons(rows: int) -> int:
        estimable = estimable_terms(periods[:rows], history.cycle, history.year)
        return estimable.season + bool(estimable.harmonics)

    half = max((count + 1) // 2, _fewest_rows(history))
    seasonal = bisect_left(range(count), seasons(count), lo=min(half, count), key=seasons)
    return max(half, seasonal) if seasonal <= 0.9 * count else half


def backtest(
    history: History,
    horizon: int,
    logarithm: bool | None = None,
    confidence: float = 0.95,
    recorded: Ints | None = None,
) -> Backtest | None:
    """Everything is chosen and fitted again on the rows before each start. None if the history is too short.

    The features are taken as known. A short history shortens the horizon. The starts are placed among the `recorded`
    periods, which may have some that the history leaves out, so that an exclusion does not move them.
    """
    periods = history.periods
    among = periods if recorded is None else recorded
    earliest = _earliest_start(history, among)
    if earliest >= len(among):
        return None
    room = int(among[-1] - among[earliest - 1])
    horizon = max(1, min(horizon, room))
    step = max(1, min(horizon, (room - horizon) // (_STARTS - 1)))
    places = np.unique(np.searchsorted(among, among[-1] - horizon - step * np.arange(_STARTS), "right"))
    dates = among[places[places >= earliest]]
    spans = zip(np.searchsorted(periods, dates).tolist(), np.searchsorted(periods, dates + horizon), strict=True)
    ends = {start: end for start, end in spans if _fewest_rows(history) <= start < end}
    if not ends:
        return None
    lag = history.cycle if history.cycle > 1 else max(1, round(history.year))
    lag = lag if periods[min(ends) - 1] - periods[0] + 1 >= lag else 1
    entries = []
    for start, end in ends.items():
        rows = np.arange(start, end)
        found = fit_series(history.before(start), logarithm).forecast(
            periods[rows], history.matrix[:, rows], confidence
        )
        naive = _repeated(history, start, rows, lag)
        entries.append(
            (np.full(len(rows), start), rows, history.target[rows], found.value, found.low, found.high, naive)
        )
    return Backtest(horizon, lag, *map(np.concatenate, zip(*entries, strict=True)))
