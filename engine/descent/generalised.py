"""The objective of logistic and Poisson regression: half the mean deviance. Each value takes a pass over the rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.objective import Objective, centres_and_scales, penalties
from engine.descent.scaled_rows import Rows, ScaledRows
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.families.generalised import Binomial, Generalised
from engine.model.fit import Fit

_NEAR = 1e-4
"""Where no row's η is further than this from the optimum's, the cost is its quadratic expansion to four digits."""
_CELLS = 65_536
"""How many values of η are made at once."""
_SAMPLE_ROWS = 300
LINE_STEPS, LINE_TOLERANCE = 20, 1e-3


@dataclass(frozen=True, eq=False)
class GeneralisedObjective(Objective):
    """With a canonical link the gradient is the mean of (prediction − y)·x, and the Hessian that of variance·x·xᵀ."""

    family: Generalised
    rows: ScaledRows
    least_loss: float
    """J* without the penalty."""
    gram: Floats
    """The mean of x·xᵀ."""

    @property
    def least_cost(self) -> float:
        return self.least_loss + self.penalty(self.optimum)

    def gaps(self, thetas: Floats) -> Floats:
        """By subtracting J*, except near the optimum, where that would cancel."""
        many = np.atleast_2d(thetas)
        misses = many - self.optimum
        if len(self.root) < len(self.optimum):  # Among dependent terms, some moves change no prediction.
            misses = misses @ self._row_space @ self._row_space.T
        gaps, far = self.expanded_gaps(many), ~(np.abs(misses) @ self.reach < _NEAR)
        if far.any():
            gaps[far] = (self._losses(many[far]) + self.penalties_at(many[far]) - self.least_cost).clip(0)
        return gaps.reshape(thetas.shape[:-1])

    @cached_property
    def _row_space(self) -> Floats:
        return np.linalg.qr(self.root.T).Q

    def _losses(self, thetas: Floats) -> Floats:
        losses = np.zeros(len(thetas))
        for rows in self.rows.blocks():
            for some in _chunks(len(thetas), len(rows)):
                losses[some] += self.family.deviances(rows.eta(thetas[some]), rows.target) @ rows.weights
        return losses / (2 * self.exact.count)

    def prediction_changes(self, before: Floats, after: Floats) -> Floats:
        squares, mean = np.zeros(len(after)), self.family.mean
        for rows in self.rows.blocks():
            for some in _chunks(len(after), len(rows)):
                squares[some] += (mean(rows.eta(after[some])) - mean(rows.eta(before[some]))) ** 2 @ rows.weights
        return np.sqrt(squares / self.exact.count)

    @cached_property
    def sample(self) -> Rows:
        """Few enough rows to draw the landscape from at every frame: all of a small table's."""
        count = self.exact.count
        return self.rows.take(np.random.default_rng(0).choice(count, min(count, _SAMPLE_ROWS), replace=False))

    def gradient(self, theta: Floats) -> Floats:
        gradient = np.zeros(len(theta))
        for rows in self.rows.blocks():
            gradient += self._gradient_sum(rows, theta)
        gradient /= self.exact.count
        return gradient if self.ridge is None else gradient + self.ridge * theta

    def batch_gradient(self, places: Ints, size: int, theta: Floats) -> Floats:
        gradient = self._gradient_sum(self.rows.take(places), theta) / size
        return gradient if self.ridge is None else gradient + self.ridge * len(places) / size * theta

    def _gradient_sum(self, rows: Rows, theta: Floats) -> Floats:
        gradient: Floats = rows.terms.dot((self.family.mean(rows.eta(theta)) - rows.target) * rows.weights)
        return gradient

    def curved(self, theta: Floats, direction: Floats) -> Floats:
        total = np.zeros(len(theta))
        for rows in self.rows.blocks():
            variances = self.family.variance(self.family.mean(rows.eta(theta)))
            total += rows.terms @ (rows.weights * variances * (direction @ rows.terms))
        return total / self.exact.count + (0 if self.ridge is None else self.ridge * direction)

    def lowest_along(self, theta: Floats, direction: Floats, gradient: Floats) -> float:
        """By Newton's method. A move that changes no row's η by more than 1 always lowers the cost."""
        lines = [(rows.eta(theta), direction @ rows.terms, rows.target, rows.weights) for rows in self.rows.blocks()]
        longest = 1 / (max(float(np.abs(change).max()) for _eta, change, _target, _weights in lines) or inf)
        pull = 0 * direction if self.ridge is None else self.ridge * direction * self.exact.count
        length = 0.0
        for _step in range(LINE_STEPS):
            slope, curvature = pull @ (theta + length * direction), pull @ direction
            for eta, change, target, weights in lines:
                mean = self.family.mean(eta + length * change)
                slope += (mean - target) @ (weights * change)
                curvature += self.family.variance(mean) @ (weights * change**2)
            move = max(-longest, min(longest, -float(slope) / max(float(curvature), 1e-300)))
            length += move
            if not abs(move) > LINE_TOLERANCE * abs(length):
                break
        return length

    @property
    def is_bounded(self) -> bool:
        """Whether the curvature is: a yes or no has a variance of at most ¼."""
        return isinstance(self.family, Binomial)

    @cached_property
    def steepest(self) -> float:
        if not self.is_bounded:
            return float(self.curvatures[-1])
        return float(np.linalg.eigvalsh(self.gram / 4 + (0 if self.ridge is None else np.diag(self.ridge)))[-1])

    @cached_property
    def row_curvature(self) -> float:
        steepest = 0.0
        for rows in self.rows.blocks():
            variances = 0.25 if self.is_bounded else self.family.variance(self.family.mean(rows.eta(self.optimum)))
            steepest = max(steepest, float(((rows.terms**2).sum(axis=0) * rows.weights * variances).max()))
        return steepest + (0 if self.ridge is None else float(self.ridge.max()))

    @cached_property
    def theta_size(self) -> float:
        return 1 / sqrt(np.linalg.eigvalsh(self.gram)[-1])

    @property
    def eta_spread(self) -> float:
        return 1.0

    @property
    def rounding(self) -> float:
        return 4e-15 * float(np.abs(self.exact.coefficients) @ self.exact.moments.sizes)


def _chunks(count: int, rows: int) -> Iterator[slice]:
    size = max(1, _CELLS // rows)
    return (slice(start, start + size) for start in range(0, count, size))


def generalised_objective(design: Design, exact: Fit, scaling: Scaling) -> GeneralisedObjective:
    family, count, size = exact.family, exact.count, len(exact.free)
    assert isinstance(family, Generalised)
    centres, scales = centres_and_scales(design, exact, scaling)
    scaled = ScaledRows(design, exact, centres, scales)
    optimum = exact.coefficients[exact.free] * scales
    optimum[0] += exact.coefficients[exact.free] @ centres
    root, gram, slopes, loss, variance = np.zeros((0, size)), np.zeros((size, size)), np.zeros(size), 0.0, 0.0
    for rows in scaled.blocks():
        eta, shares = rows.eta(optimum), rows.weights / count
        mean = family.mean(eta)
        variances = family.variance(mean) * shares
        root = np.asarray(np.linalg.qr(np.vstack([root, (rows.terms * np.sqrt(variances)).T]), mode="r"))
        gram += (rows.terms * shares) @ rows.terms.T
        slopes += rows.terms @ ((mean - rows.target) * shares)
        loss += float(family.deviances(eta, rows.target) @ shares) / 2
        variance += float(variances.sum())
    if (rank := len(exact.factorisation.kept)) < len(root):  # A penalty keeps dependent terms.
        root = np.linalg.svd(root / np.sqrt(gram.diagonal()))[0].T[:rank] @ root
    ridge, lasso = penalties(exact, scales)
    return GeneralisedObjective(
        design, exact, centres, scales, root, optimum, slopes, variance, ridge, lasso, family, scaled, abs(loss), gram
    )
