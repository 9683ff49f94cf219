"""Cross-validation. Each fold is summarised once; training and testing then need no rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.least_squares.penalties import Standardised
from engine.model.least_squares.summary import Summary, summarise
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.text.translation import _

FOLDS = 10


def fold_numbers(rows: int, folds: int = FOLDS) -> np.typing.NDArray[np.uint16]:
    """Random, so that sorted or seasonal rows do no harm, and the same every time."""
    numbers = np.resize(np.arange(folds, dtype=np.uint16), rows)
    np.random.default_rng(0).shuffle(numbers)
    return numbers


@dataclass(frozen=True, eq=False)
class Timeline:
    """A date feature. Random folds would test only between the known dates, where a forecast never lies."""

    name: str
    dates: Floats
    """An entry for each row of the table."""

    @classmethod
    def of(cls, design: Design) -> Timeline | None:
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
    summaries: list[Summary]
    intercept: bool
    in_time_order: bool = False
    """Then a fold is predicted from the earlier ones only, and the first is not predicted."""

    @classmethod
    def of(cls, design: Design, timeline: Timeline | None, count: int = FOLDS) -> Folds:
        rows = design.rows
        if timeline:
            periods = timeline.periods(rows, count)
            return cls([summarise(design, period) for period in periods], design.encoding.intercept, True)
        if len(rows) < 3:
            raise Refusal("too_few_rows", _("Cross-validation needs at least 3 rows."))
        count = min(count, len(rows))
        numbers = fold_numbers(len(rows), count)
        return cls([summarise(design, rows[numbers == fold]) for fold in range(count)], design.encoding.intercept)

    def rmse(self, spec: ModelSpec, strengths: Floats, dropped: Sequence[int] = ()) -> Floats:
        """Of the predictions for rows that were held out, for each strength. Scaling is learnt inside each fold."""
        squares = np.zeros(len(strengths))
        for test, factor, weight in self._splits():
            factor[:, list(dropped)] = 0
            training = Standardised.of(factor, weight, self.intercept)
            # Least squares is the limit of ridge, which also settles a term that the training rows lack.
            plain = spec.penalty == "none"
            path = training.path("ridge", np.zeros(1)) if plain else training.path(spec.penalty, strengths)
            misses = path @ test.factor.T - test.projection
            squares += test.residual_squares + (misses**2).sum(axis=1)
        return np.sqrt(squares / sum(summary.weight for summary in self.summaries[self.in_time_order :]))

    def _splits(self) -> Iterator[tuple[Summary, Floats, float]]:
        for index in range(self.in_time_order, len(self.summaries)):
            test, later = self.summaries[index], [] if self.in_time_order else self.summaries[index + 1 :]
            others = self.summaries[:index] + later
            factor = np.linalg.qr(np.vstack([summary.with_target for summary in others]), mode="r")
            yield test, np.asarray(factor), sum(summary.weight for summary in others)


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    strengths: Floats
    coefficients: Floats
    """A row for each strength, in the user's units."""
    validated_rmse: Floats
    ordered_by: str | None
    """The date in whose order the rows were validated; None for random folds."""

    @property
    def best(self) -> float:
        return float(self.strengths[self.validated_rmse.argmin()])


def penalty_path(design: Design, summary: Summary, spec: ModelSpec) -> PenaltyPath:
    whole = Standardised.of(summary.with_target, summary.weight, spec.intercept)
    strengths = whole.strengths(spec.penalty)
    timeline = Timeline.of(design)
    validated = Folds.of(design, timeline).rmse(spec, strengths)
    return PenaltyPath(strengths, whole.path(spec.penalty, strengths), validated, timeline.name if timeline else None)


def penalised_fit(summary: Summary, spec: ModelSpec, strength: float) -> Fit:
    whole = Standardised.of(summary.with_target, summary.weight, spec.intercept)
    approach = whole.strengths(spec.penalty)[::5]
    coefficients = whole.path(spec.penalty, np.append(approach[approach > strength], strength))[-1]
    free = np.append(np.arange(int(spec.intercept)), whole.terms)
    return Fit(summary, spec.intercept, free, coefficients, spec.penalty, strength)


def leave_one_out_rmse(residuals: Floats, leverages: Floats, weight: float) -> float:
    """For least squares, from the weighted residuals, where no row alone decides a coefficient."""
    return float(np.sqrt(((residuals / (1 - leverages)) ** 2).sum() / weight))
