"""The Gaussian family: linear regression, fitted by least squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.cross_validation import Folds, PenaltyPath, TimeOrder
from engine.model.design import Block, Design
from engine.model.factorisation import SumOfSquares
from engine.model.fit import Family, Fit
from engine.model.least_squares.penalties import Standardised
from engine.model.least_squares.summary import Summary, summarise
from engine.model.least_squares.validation import fold_factors, held_out_rmse, nested_summaries
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.text.translation import _


def summarise_terms(design: Design) -> Summary:
    """Refuses a design that leaves nothing to estimate."""
    summary = summarise(design)
    if not len(summary.factorisation.kept):
        message = _("Every feature is 0 in every row, so there is nothing to fit without an intercept.")
        raise Refusal("no_terms", message)
    return summary


def sum_of_squares(design: Design, rows: Ints) -> SumOfSquares:
    """Of the residuals of the rows at these ascending positions, as a function of the coefficients."""
    return summarise(design, rows).cost


class Gaussian(Family):
    def mean(self, eta: Floats) -> Floats:
        return eta

    def link(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, eta: Floats, target: Floats) -> Floats:
        return (target - eta) ** 2

    def working(self, eta: Floats, block: Block) -> tuple[Floats | None, Floats]:
        return block.weights, block.target - eta

    def fit(self, design: Design, spec: ModelSpec) -> Fit:
        plain = self._plain_fit(design, summarise_terms(design))
        return plain if spec.penalty == "none" or spec.strength == 0 else plain.penalised(design, spec)

    def nested_fits(self, designs: Sequence[Design], folds: Folds) -> Iterator[Fit | None]:
        """Without a penalty, of designs whose rows and terms the last one has. None for one that needs `fit`'s digits.

        They can be validated in these folds only, which takes no further pass over the rows.
        """
        for design, (summary, factors) in zip(designs, nested_summaries(designs, folds), strict=True):
            yield replace(self._plain_fit(design, summary), fold_factors=factors) if summary else None

    def _plain_fit(self, design: Design, summary: Summary) -> LeastSquaresFit:
        qr, intercept = summary.factorisation, design.encoding.intercept
        return LeastSquaresFit(self, summary.moments, qr, intercept, qr.kept, summary.solution, summary=summary)


class LogLink:
    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def link(self, mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(mean)


class LogNormal(LogLink, Gaussian):
    """Least squares on the target's logarithm, which the design holds. Its "mean" is the geometric one."""


@dataclass(frozen=True, eq=False)
class LeastSquaresFit(Fit):
    summary: Summary = field(kw_only=True)
    fold_factors: Sequence[Floats] = ()

    @cached_property
    def residual_squares(self) -> float:
        return self.summary.squares_at(self.coefficients)

    @property
    def total_squares(self) -> float:
        return self.explained_squares + self.summary.residual_squares

    @property
    def quadratic(self) -> SumOfSquares:
        return self.summary.cost

    def penalty_path(self, design: Design, spec: ModelSpec) -> PenaltyPath:
        whole, time_order = self._standardised_cost(), TimeOrder.of(design)
        strengths = whole.strengths(spec.penalty)
        folds = Folds.of(design, time_order)
        validated = held_out_rmse(design, folds, fold_factors(design, folds), spec.penalty, strengths)
        coefficients = whole.path(spec.penalty, strengths)
        return PenaltyPath(strengths, coefficients, validated, time_order.name if time_order else None)

    def validated_rmse(self, design: Design, folds: Folds) -> float:
        dropped = np.flatnonzero(np.isnan(self.estimates)).tolist()
        strengths, unlogged = np.array([self.strength]), isinstance(self.family, LogNormal)
        factors = self.fold_factors or fold_factors(design, folds)
        return float(held_out_rmse(design, folds, factors, self.penalty, strengths, dropped, unlogged)[0])

    def penalised(self, design: Design, spec: ModelSpec) -> Fit:
        path = None if spec.strength else self.penalty_path(design, spec)
        strength = path.best if path else spec.strength or 0.0
        whole = self._standardised_cost()
        warm_starts = whole.strengths(spec.penalty)[::5]
        coefficients = whole.path(spec.penalty, np.append(warm_starts[warm_starts > strength], strength))[-1]
        free = np.append(np.arange(int(self.intercept)), whole.terms)
        return replace(
            self, free=free, coefficients=coefficients, penalty=spec.penalty, strength=strength, searched=path
        )

    def _standardised_cost(self) -> Standardised:
        return Standardised.of(self.quadratic.with_target, self.moments.weight, self.intercept)
