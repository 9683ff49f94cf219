"""Cross-validation. Each fold is summarised once; training and testing then need no rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.language import _
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.penalties import Standardised
from engine.model.spec import ModelSpec
from engine.model.summary import Summary, summarise
from engine.problems import Refusal

FOLDS = 10


def fold_numbers(rows: int, folds: int = FOLDS) -> np.typing.NDArray[np.uint16]:
    """Random, so that sorted or seasonal rows do no harm, and the same every time."""
    numbers = np.resize(np.arange(folds, dtype=np.uint16), rows)
    np.random.default_rng(0).shuffle(numbers)
    return numbers


@dataclass(frozen=True, eq=False)
class Folds:
    summaries: list[Summary]
    intercept: bool

    @classmethod
    def of(cls, design: Design, count: int = FOLDS) -> Folds:
        rows = design.rows
        if len(rows) < 3:
            raise Refusal("too_few_rows", _("Cross-validation needs at least 3 rows."))
        count = min(count, len(rows))
        numbers = fold_numbers(len(rows), count)
        return cls([summarise(design, rows[numbers == fold]) for fold in range(count)], design.encoding.intercept)

    def rmse(self, spec: ModelSpec, strengths: Floats, dropped: Sequence[int] = ()) -> Floats:
        """Of every row's prediction from the other folds, for each strength. Scaling is learnt inside each fold."""
        squares = np.zeros(len(strengths))
        for test, factor, weight in self._splits():
            factor[:, list(dropped)] = 0
            training = Standardised.of(factor, weight, self.intercept)
            # Least squares is the limit of ridge, which also settles a term that the training rows lack.
            plain = spec.penalty == "none"
            path = training.path("ridge", np.zeros(1)) if plain else training.path(spec.penalty, strengths)
            misses = (path - test.least_squares) @ test.factor.T
            squares += test.residual_squares + (misses**2).sum(axis=1)
        return np.sqrt(squares / sum(summary.weight for summary in self.summaries))

    def _splits(self) -> Iterator[tuple[Summary, Floats, float]]:
        for test in self.summaries:
            others = [summary for summary in self.summaries if summary is not test]
            factor = np.linalg.qr(np.vstack([summary.with_target for summary in others]), mode="r")
            yield test, np.asarray(factor), sum(summary.weight for summary in others)


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    strengths: Floats
    coefficients: Floats
    """A row for each strength, in the user's units."""
    validated_rmse: Floats

    @property
    def best(self) -> float:
        return float(self.strengths[self.validated_rmse.argmin()])


def penalty_path(design: Design, summary: Summary, spec: ModelSpec) -> PenaltyPath:
    whole = Standardised.of(summary.with_target, summary.weight, spec.intercept)
    strengths = whole.strengths(spec.penalty)
    return PenaltyPath(strengths, whole.path(spec.penalty, strengths), Folds.of(design).rmse(spec, strengths))


def penalised_fit(summary: Summary, spec: ModelSpec, strength: float) -> Fit:
    whole = Standardised.of(summary.with_target, summary.weight, spec.intercept)
    approach = whole.strengths(spec.penalty)[::5]
    coefficients = whole.path(spec.penalty, np.append(approach[approach > strength], strength))[-1]
    free = np.append(np.arange(int(spec.intercept)), whole.terms)
    return Fit(summary, spec.intercept, free, coefficients, spec.penalty, strength)


def leave_one_out_rmse(residuals: Floats, leverages: Floats, weight: float) -> float:
    """For least squares, from the weighted residuals, where no row alone decides a coefficient."""
    return float(np.sqrt(((residuals / (1 - leverages)) ** 2).sum() / weight))
