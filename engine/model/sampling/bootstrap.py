"""Refits of rows, or of clusters, drawn with replacement.

A resample is a count for each row. In the fit's orthonormal coordinates its Gram matrix is near the identity, so the
normal equations are accurate, and one matrix product gives those of a whole batch of resamples.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.table import Table
from engine.model.covariance.groups import Groups
from engine.model.design import Design
from engine.model.families.generalised.likelihood import Likelihood
from engine.model.fit import Fit
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

_BATCH_CELLS, _MOST_PRODUCTS, _MOST_CELLS = 65_536, 2e7, 5e7
_RIDGE, _UNDETERMINED = 1e-13, 1e8
"""The first lets a singular Gram matrix be inverted. A variance that grows by the second comes from that alone."""
_MOST_STEPS, _MOST_HALVINGS, _DECREMENT = 60, 30, 1e-12


class Resampler:
    def __init__(self, table: Table, spec: ModelSpec, design: Design, fit: Fit) -> None:
        check_bootstrap(spec, fit)
        self.clusters = None if spec.cluster is None else Groups.of(table.column(spec.cluster), design.rows)
        self._units = self.clusters.count if self.clusters else fit.count
        if self._units < 2 or fit.freedom <= 0:
            raise Refusal("no_bootstrap", _("The bootstrap needs more rows than terms, and more than one cluster."))
        self._fit, block = fit, design.block(design.rows)
        self._rows = fit.factorisation.orthonormal(design.matrix(block))
        self._eta, self._target = design.predict(fit.coefficients, design.rows), block.target
        self._weights = block.weights
        self._pairs = np.triu_indices(len(self._rows))
        self.batch_size = int(np.clip(_BATCH_CELLS // max(fit.count, len(self._rows) ** 2), 1, 64))

    def counts(self, batch: int) -> Floats:
        """How often each fitted row is in each resample of a batch. A batch is the same whenever it is asked for."""
        size, units = self.batch_size, self._units
        drawn = np.random.default_rng(batch).integers(0, units, (size, units))
        drawn += units * np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units).astype(float)
        return counts[:, self.clusters.numbers] if self.clusters else counts

    def refits(self, batch: int) -> tuple[Floats, Floats]:
        """Coefficients that fit each resample, and the same as estimates.

        An estimate is NaN if the resample does not determine it, and infinite if the resample is separated.
        """
        fit, basis = self._fit, self._fit.factorisation.basis
        weights = self.counts(batch) if self._weights is None else self.counts(batch) * self._weights
        if isinstance(fit.family, Likelihood):
            shifts, undetermined, unbounded = self._by_newton(fit.family, weights)
        else:
            inverses = self._inverse_grams(weights)
            shifts = np.einsum("bij,bj->bi", inverses, weights @ self._scores)
            undetermined = unbounded = self._undetermined(inverses)
        changes = shifts @ basis
        estimates = np.where(unbounded, np.copysign(np.inf, changes), fit.estimates + changes)
        return fit.coefficients + changes, np.where(undetermined, np.nan, estimates)

    @cached_property
    def _scores(self) -> Floats:
        return np.asarray((self._rows * (self._target - self._eta)).T)

    @cached_property
    def _products(self) -> Floats:
        return np.asarray((self._rows[self._pairs[0]] * self._rows[self._pairs[1]]).T)

    def _inverse_grams(self, weights: Floats) -> Floats:
        rows, (first, second) = self._rows, self._pairs
        if len(rows) <= 40 and len(first) * rows.shape[1] <= _MOST_PRODUCTS:
            grams = np.empty((len(weights), len(rows), len(rows)))
            grams[:, first, second] = grams[:, second, first] = weights @ self._products
        else:
            grams = np.array([self._gram(each) for each in weights])
        sizes = np.maximum(np.einsum("bii->bi", grams).max(axis=1), 1)[:, None, None]
        return np.asarray(np.linalg.inv(grams + _RIDGE * sizes * np.eye(len(rows))), float)

    def _gram(self, weights: Floats) -> Floats:
        """A block times its own transpose takes half the work of any other product, and stays in the cache."""
        gram, size = np.zeros((len(self._rows), len(self._rows))), max(1024, _BATCH_CELLS // len(self._rows))
        for start in range(0, len(weights), size):
            block = self._rows[:, start : start + size] * np.sqrt(weights[start : start + size])
            gram += block @ block.T
        return gram

    @cached_property
    def _directions(self) -> Floats:
        """Each coefficient's, of length 1 in orthonormal coordinates; 0 for a dropped term."""
        basis = self._fit.factorisation.basis
        lengths = np.hypot.reduce(basis, axis=0)
        return np.asarray(basis / np.where(lengths > 0, lengths, 1))

    def _undetermined(self, inverses: Floats) -> Flags:
        return np.asarray(np.abs(((inverses @ self._directions) * self._directions).sum(axis=1)) > _UNDETERMINED)

    def _by_newton(self, family: Likelihood, weights: Floats) -> tuple[Floats, Flags, Flags]:
        """From the full fit. Where a coefficient runs off, the working weights that determined it vanish."""

        def deviances(shifts: Floats, weights: Floats) -> Floats:
            with np.errstate(over="ignore", invalid="ignore"):
                each = family.deviances(self._eta + shifts @ self._rows, self._target)
                return np.asarray(np.where(weights > 0, weights * each, 0).sum(axis=1))

        shifts, going = np.zeros((len(weights), len(self._rows))), np.arange(len(weights))
        undetermined, unbounded = np.zeros((2, len(weights), len(self._fit.coefficients)), bool)
        least, reached = _DECREMENT * weights.mean(), deviances(shifts, weights)
        for count in range(_MOST_STEPS):
            checkpoint()
            own = weights[going]
            mean = family.mean(np.where(own > 0, self._eta + shifts[going] @ self._rows, 0))
            inverses = self._inverse_grams(own * family.variance(mean))
            gradients = (own * (self._target - mean)) @ self._rows.T
            steps = np.einsum("bij,bj->bi", inverses, gradients)
            (unbounded if count else undetermined)[going] = self._undetermined(inverses)
            far = (steps * gradients).sum(axis=1) > least
            for _halving in range(_MOST_HALVINGS):
                tried = deviances(shifts[going] + steps, own)
                if not (worse := far & ~(tried <= reached[going] * (1 + 1e-9))).any():
                    break
                steps[worse] /= 2
            shifts[going] += steps
            reached[going] = tried
            if not len(going := going[far]):
                break
        undetermined[going] = True
        return shifts, undetermined, unbounded


def check_bootstrap(spec: ModelSpec, fit: Fit) -> None:
    if spec.time is not None or (spec.errors == "newey-west" and spec.cluster is None):
        message = _("The bootstrap draws rows independently, which would lose their order in time.")
    elif fit.penalty != "none":
        message = _("A penalty biases the estimates on purpose, so the bootstrap would give no true limits.")
    elif fit.count * len(fit.coefficients) > _MOST_CELLS:
        message = _("The bootstrap takes up to {count:,} rows × terms.").format(count=int(_MOST_CELLS))
    else:
        return
    raise Refusal("no_bootstrap", message)
