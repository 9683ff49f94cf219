"""Newton's method on standardised terms, with or without a penalty. A step is one pass over the rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf, isfinite, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import BLOCK_ROWS, Block, Design
from engine.model.factorisation import Moments
from engine.model.families.generalised.likelihood import MOST_HALVINGS, MOST_STEPS, Likelihood, Sums, converged, total
from engine.model.least_squares.penalties import TIE_BREAK, lasso
from engine.model.spec import Penalty
from engine.progress import checkpoint

_MOST_KEPT_CELLS = 2_000_000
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
        gram, slopes = np.zeros((len(theta) + 1, len(theta) + 1)), theta / self.scales
        deviance = squares = 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            for block, variables in self._blocks():
                eta = slopes @ variables[:-1] + self.design.encoding.offset(block.inputs)
                deviations, residuals = self.family.pearson(eta, block.target)
                deviance += total(self.family.deviances(eta, block.target), block.weights)
                roots = 1.0 if block.weights is None else np.sqrt(block.weights)
                np.multiply(residuals, roots, out=variables[-1])
                misses = variables[-1] * deviations
                squares += misses @ misses
                variables[:-1] *= deviations if block.weights is None else deviations * roots
                gram += variables @ variables.T
            descent = gram[-1, :-1] / self._weight / self.scales
            hessian = gram[:-1, :-1] / self._weight / self.scales / self.scales[:, None]
        cost = deviance / (2 * self._weight) if np.isfinite(gram).all() else inf
        return Expansion(theta, cost, descent, hessian, Sums(deviance, float(gram[-1, -1]), float(squares)))

    def descent_and_moments(self, theta: Floats, centre: float) -> tuple[Floats, Moments]:
        """A pass without the Hessian, where there is an intercept and every term has a θ. `centre` is the target's."""
        descent, (sums, squares) = np.zeros(len(theta)), np.zeros((2, len(theta) + 1))
        with np.errstate(over="ignore", invalid="ignore"):
            for block, variables in self._centred():
                eta = theta / self.scales @ variables[:-1] + self.design.encoding.offset(block.inputs)
                np.subtract(block.target, centre, out=variables[-1])
                weighted = variables if block.weights is None else variables * block.weights
                descent += weighted[:-1] @ (block.target - self.family.mean(eta))
                sums += weighted @ variables[0]
                squares += np.vecdot(weighted, variables)
            offsets = sums / self._weight
            means, spreads = offsets + np.append(self.centres, centre), np.sqrt(squares / self._weight - offsets**2)
        moments = Moments(len(self.design.rows), self._weight, means[:-1], spreads[:-1], means[-1], spreads[-1])
        return descent / self._weight / self.scales, moments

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
        design = self.design
        return len(design.rows) if design.weights is None else float(design.weights.sum(where=design.used))

    def _blocks(self) -> Iterator[tuple[Block, Floats]]:
        """The centred terms and a spare row, which the caller may overwrite."""
        if len(self.design.rows) * len(self.terms) > _MOST_KEPT_CELLS:
            return self._centred()
        return ((block, variables.copy()) for block, variables in self._kept)

    @cached_property
    def _kept(self) -> list[tuple[Block, Floats]]:
        return [(block, variables.copy()) for block, variables in self._centred()]

    def _centred(self) -> Iterator[tuple[Block, Floats]]:
        # Rows that lie a power of two apart would compete for the same places in the cache.
        buffer = np.zeros((len(self.terms) + 1, min(BLOCK_ROWS, len(self.design.rows)) + 8))
        for block in self.design.blocks():
            variables, values = buffer[:, : len(block)], list(self.design.encoding.values(block.inputs))
            for out, term, centre in zip(variables, self.terms, self.centres, strict=False):
                np.subtract(values[term], centre, out=out)
            yield block, variables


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
    slopes = lasso(gram, linear, strength, at.theta[first:].copy())
    return np.append(alone - shares @ slopes, slopes)
