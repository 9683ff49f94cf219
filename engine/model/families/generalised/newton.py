"""Newton's method on standardised terms, with or without a penalty. A step is one pass over the rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isfinite, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import BLOCK_ROWS, Block, Design
from engine.model.factorisation import Moments
from engine.model.families.generalised.likelihood import MOST_HALVINGS, MOST_STEPS, Likelihood, Sums, converged, total
from engine.model.least_squares.penalties import TIE_BREAK, ActiveEquations, lasso
from engine.model.spec import Penalty
from engine.model.terms.sparse_rows import SparseRows
from engine.progress import checkpoint

_MOST_KEPT_CELLS = 2_000_000
_BLOCK_CELLS = 300_000
"""A pass makes many small calls for each block, so a narrow design gains by longer ones."""
_MANY_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Expansion:
    """The unpenalised cost J to second order about θ."""

    theta: Floats
    cost: float
    descent: Floats
    """−∇J."""
    hessian: Floats
    sums: Sums

    def size(self, step: Floats) -> float:
        """About the root mean square change of η, with each row counting as its working weight."""
        return sqrt(abs(step @ self.hessian @ step) / self.hessian.diagonal().mean())


@dataclass(frozen=True, eq=False)
class StandardisedCost:
    """The cost on a design's fitted rows, as a function of θ: the coefficients of (term − centre) / scale."""

    family: Likelihood
    design: Design
    terms: Ints
    """Those that have a θ."""
    centres: Floats
    scales: Floats

    @classmethod
    def of(cls, family: Likelihood, design: Design, moments: Moments, terms: Ints | None = None) -> StandardisedCost:
        """Unless told, every term has a θ but those that the intercept leaves nothing of."""
        first = int(design.encoding.intercept)
        centres = np.append(0.0, moments.means[1:]) if first else np.zeros(len(moments.means))
        scales = np.append(1.0, moments.spreads[1:]) if first else moments.sizes
        terms = np.flatnonzero(scales) if terms is None else terms
        return cls(family, design, terms, centres[terms], scales[terms])

    @property
    def tolerance(self) -> float:
        """The last step is taken, so this is the error of the Hessian, and its square that of θ."""
        return 1e-6 if len(self.design.rows) > _MANY_ROWS else 1e-10

    def coefficients(self, theta: Floats) -> Floats:
        """In the user's units."""
        coefficients = np.zeros(len(self.design.encoding.terms))
        coefficients[self.terms] = theta / self.scales
        coefficients[0] -= coefficients[self.terms] @ self.centres
        return coefficients

    def theta(self, coefficients: Floats) -> Floats:
        theta = coefficients[self.terms] * self.scales
        theta[0] += coefficients[self.terms] @ self.centres
        return theta

    def null_theta(self) -> Floats:
        return np.append(self.family.null_intercept(self.design), np.zeros(len(self.terms) - 1))

    def expansion(self, theta: Floats) -> Expansion:
        """With the Pearson residuals beside the terms, one Gram matrix holds Hessian, gradient and Pearson's sum."""
        gram, slopes = np.zeros((len(self._shifts), len(self._shifts))), self._slopes(theta)
        deviance = squares = 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            for block, rows in self._blocks():
                eta = rows.combined(slopes) + self.design.encoding.offset(block.inputs)
                deviations, residuals = self.family.pearson(eta, block.target)
                deviance += total(self.family.deviances(eta, block.target), block.weights)
                roots = deviations if block.weights is None else deviations * np.sqrt(block.weights)
                misses = residuals * roots
                squares += float(misses @ misses)
                np.divide(residuals, deviations, out=rows.dense[-1])
                rows.times(roots).add_gram(gram)
            halfway = self._standardised(gram / self._weight)
            descent, hessian = halfway[-1], self._standardised(halfway.T)
        cost = deviance / (2 * self._weight) if np.isfinite(gram).all() else inf
        return Expansion(theta, cost, descent, hessian, Sums(deviance, float(gram[-1, -1]), squares))

    def descent_and_moments(self, theta: Floats, centre: float) -> tuple[Floats, Moments]:
        """A pass without the Hessian, where there is an intercept. `centre` is near the target's mean."""
        (descent, sums, squares), slopes = np.zeros((3, len(self._shifts))), self._slopes(theta)
        with np.errstate(over="ignore", invalid="ignore"):
            for block, rows in self._shifted():
                eta = rows.combined(slopes) + self.design.encoding.offset(block.inputs)
                np.subtract(block.target, centre, out=rows.dense[-1])
                weights = rows.dense[0] if block.weights is None else block.weights
                descent += rows.sums(weights * (block.target - self.family.mean(eta)))
                sums += (part := rows.sums(weights))
                # An indicator is its own square.
                part[rows.places] = np.vecdot(rows.dense, rows.dense if block.weights is None else rows.dense * weights)
                squares += part
            offsets = sums / self._weight
            means = offsets + np.append(self._shifts[:-1], centre)
            spreads = np.sqrt(squares / self._weight - offsets**2)
        moments = Moments(len(self.design.rows), self._weight, means[:-1], spreads[:-1], means[-1], spreads[-1])
        return self._standardised(descent / self._weight), moments

    def minimise(
        self, at: Expansion, tolerance: float, penalty: Penalty = "none", strength: float = 0.0, most: int = MOST_STEPS
    ) -> tuple[Floats, Expansion] | None:
        """The best θ and the last expansion, or None. A step that would raise the cost is halved."""
        first, previous = int(self.design.encoding.intercept), inf

        def cost(point: Expansion) -> float:
            slopes = point.theta[first:]
            return point.cost + strength * float(slopes @ slopes / 2 if penalty == "ridge" else np.abs(slopes).sum())

        for _step in range(most):
            checkpoint()
            if not isfinite(at.cost + at.theta[0]):
                return None
            try:
                goal = _minimum(at, first, penalty, strength)
            except np.linalg.LinAlgError:
                return None
            size = at.size(goal - at.theta)
            if converged(size, previous, tolerance):
                return goal, at
            for halvings in range(MOST_HALVINGS):
                trial = self.expansion(at.theta + (goal - at.theta) / 2**halvings if halvings else goal)
                # What a tiny step gains is lost in the rounding of the cost.
                if cost(trial) <= cost(at) + (1e-6 * cost(at) if size < 1e-3 else 0) or size < 1e-6:
                    break
            else:
                return None
            at, previous = trial, size
        return None

    @cached_property
    def _weight(self) -> float:
        return self.design.weight_of(self.design.rows)

    @cached_property
    def _shifts(self) -> Floats:
        """What a pass subtracts from each term and from a spare one. Indicators stay sparse, and are centred after."""
        shifts = np.zeros(len(self.design.encoding.terms) + 1)
        shifts[self.terms] = self.centres
        for kind in self.design.encoding.indicators:
            shifts[kind.terms] = 0
        return shifts

    def _slopes(self, theta: Floats) -> Floats:
        """The coefficients of the shifted terms."""
        slopes = np.zeros(len(self._shifts))
        slopes[self.terms] = theta / self.scales
        slopes[0] -= slopes[self.terms] @ (self.centres - self._shifts[self.terms])
        return slopes

    def _standardised(self, sums: Floats) -> Floats:
        """From sums of products with the shifted terms, along the last axis, those with the standardised ones."""
        return (sums[..., self.terms] - sums[..., :1] * (self.centres - self._shifts[self.terms])) / self.scales

    def _blocks(self) -> Iterator[tuple[Block, SparseRows]]:
        """As `_shifted`, but a small design is encoded only once."""
        if len(self.design.rows) * len(self.design.encoding.dense_places) > _MOST_KEPT_CELLS:
            return self._shifted()
        return ((block, replace(rows, dense=rows.dense.copy())) for block, rows in self._kept)

    @cached_property
    def _kept(self) -> list[tuple[Block, SparseRows]]:
        return [(block, replace(rows, dense=rows.dense.copy())) for block, rows in self._shifted()]

    def _shifted(self) -> Iterator[tuple[Block, SparseRows]]:
        """The shifted terms and a spare one of zeros, which the caller may overwrite."""
        encoding = self.design.encoding
        dense, places = encoding.dense, np.append(encoding.dense_places, len(encoding.terms))
        size = max(BLOCK_ROWS, _BLOCK_CELLS // len(places))
        # Rows that lie a power of two apart would compete for the same places in the cache.
        buffer = np.empty((len(places), min(size, len(self.design.rows)) + 8))
        for block in self.design.blocks(size=size):
            out = buffer[:, : len(block)]
            for row, values, shift in zip(out, [*dense.values(block.inputs), 0.0], self._shifts[places], strict=True):
                np.subtract(values, shift, out=row)
            categories = [(kind, kind.codes(block.inputs)) for kind in encoding.indicators]
            yield block, SparseRows(len(self._shifts), places, out, categories)


def _minimum(at: Expansion, first: int, penalty: Penalty, strength: float) -> Floats:
    """Of the expansion plus the penalty, which spares the `first` θ."""
    if penalty != "lasso":
        ridge = strength * (np.arange(len(at.theta)) >= first)
        return at.theta + np.linalg.solve(at.hessian + np.diag(ridge), at.descent - ridge * at.theta)
    hessian, linear = at.hessian, at.descent + at.hessian @ at.theta
    # For given slopes, the best intercept is alone − shares·slopes.
    shares, alone = hessian[:first, first:] / hessian[0, 0], linear[:first] / hessian[0, 0]
    ties = TIE_BREAK * hessian.diagonal().max()
    gram = hessian[first:, first:] - hessian[first:, :first] @ shares + ties * np.eye(len(linear) - first)
    linear = linear[first:] - hessian[first:, :first] @ alone + ties * at.theta[first:]
    slopes = lasso(ActiveEquations(gram), linear, strength, at.theta[first:].copy())
    return np.append(alone - shares @ slopes, slopes)
