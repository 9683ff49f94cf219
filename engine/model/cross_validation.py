"""Which rows are held out in cross-validation: random folds, or periods in time order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import Design
from engine.problems import Refusal
from engine.text.translation import _

FOLDS = 10


def fold_numbers(rows: int, folds: int = FOLDS) -> np.typing.NDArray[np.uint16]:
    """Random, so that sorted or seasonal rows do no harm, and the same every time."""
    numbers = np.resize(np.arange(folds, dtype=np.uint16), rows)
    np.random.default_rng(0).shuffle(numbers)
    return numbers


@dataclass(frozen=True, eq=False)
class TimeOrder:
    """A date feature. Random folds would test only between the known dates, where a forecast never lies."""

    name: str
    dates: Floats
    """An entry for each row of the table."""

    @classmethod
    def of(cls, design: Design) -> TimeOrder | None:
        """The first with three different dates: two to fit a trend, and one to test it."""
        for source, dates in zip(design.encoding.inputs, design.inputs, strict=True):
            if source.kind == "date":
                known = dates[design.rows]
                if ((known.min() < known) & (known < known.max())).any():
                    return cls(source.name, dates)
        return None

    def periods(self, rows: Ints, folds: int) -> list[Ints]:
        """The rows of the earlier half of the dates, then those of the rest in at most `folds` periods.

        A shorter start would favour whichever model needs the fewest rows. Rows of one date stay together.
        """
        dates = self.dates[rows]
        distinct = np.unique(dates)
        later = distinct[(len(distinct) + 1) // 2 :]
        starts = [period[0] for period in np.array_split(later, min(folds, len(later)))]
        numbers = np.searchsorted(starts, dates, side="right")
        return [rows[numbers == period] for period in range(len(starts) + 1)]


@dataclass(frozen=True, eq=False)
class Folds:
    rows: list[Ints]
    """Each fold's ascending positions in the table."""
    in_time_order: bool = False
    """Then a fold is predicted from the earlier ones only, and the first is not predicted."""

    @classmethod
    def of(cls, design: Design, time_order: TimeOrder | None, count: int = FOLDS) -> Folds:
        rows = design.rows
        if time_order:
            return cls(time_order.periods(rows, count), in_time_order=True)
        if len(rows) < 3:
            raise Refusal("too_few_rows", _("Cross-validation needs at least 3 rows."))
        count = min(count, len(rows))
        numbers = fold_numbers(len(rows), count)
        return cls([rows[numbers == fold] for fold in range(count)])

    def splits(self) -> Iterator[tuple[int, list[int]]]:
        """Each fold that is tested, with the folds that it is predicted from."""
        for test in range(self.in_time_order, len(self.rows)):
            yield test, [fold for fold in range(test if self.in_time_order else len(self.rows)) if fold != test]


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    strengths: Floats
    coefficients: Floats
    """A row for each strength, in the user's units."""
    validated_rmse: Floats
    ordered_by: str | None
    """The date in whose order the rows were validated; None for random folds."""
    validated_deviance: Floats | None = None
    """The mean on held-out rows, for yes or no and for counts."""

    @property
    def errors(self) -> Floats:
        """What the strength is chosen by."""
        return self.validated_rmse if self.validated_deviance is None else self.validated_deviance

    @property
    def error_name(self) -> str:
        if self.validated_deviance is None:
            return _("time-order RMSE") if self.ordered_by else _("validated RMSE")
        return _("time-order mean deviance") if self.ordered_by else _("validated mean deviance")

    @property
    def best(self) -> float:
        return float(self.strengths[self.errors.argmin()])


def leave_one_out_rmse(design: Design, residuals: Floats, leverages: Floats, unlogged: bool) -> float:
    """For least squares, from the weighted residuals, where no row alone decides a coefficient.

    Leaving a row out turns its residual e into e / (1 − h), by the Sherman–Morrison formula for (XᵀX − x·xᵀ)⁻¹.
    With `unlogged`, a log target is judged in its own units.
    """
    misses = residuals / (1 - leverages)
    weights = np.ones(len(misses)) if design.weights is None else design.weights[design.rows]
    if unlogged:
        with np.errstate(over="ignore"):
            misses = np.sqrt(weights) * design.observed[design.rows] * np.expm1(-misses / np.sqrt(weights))
    return float(np.sqrt((misses**2).sum() / weights.sum()))
