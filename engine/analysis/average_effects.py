"""For yes or no: how much the probability differs with a feature, on average over the fitted rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from engine.arrays import Floats
from engine.model.design import Block
from engine.model.encoding import Encoding
from engine.model.families.generalised.likelihood import total
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.terms.sparse_rows import SparseRows

Move = Callable[[Floats], Floats]
"""From the rows' own values of a feature to the values that they are given instead."""

_MOST_WORK, _LEAST_ROWS = 200_000_000, 2000
"""The work is rows × terms². Beyond it, the average is over a random sample of the rows."""


@dataclass(frozen=True)
class Change:
    input: int
    start: Move | None
    """None for the rows' own values."""
    end: Move
    step: float | None = None
    """Where η is linear in the feature, and `end` adds this much to it."""


def average_effects(inference: Inference, changes: Sequence[Change]) -> Floats:
    """For each change, two estimates, each with its standard error by the delta method.

    They are the mean difference in the probability and, where there is a step, its mean slope p·(1 − p)·dη/dx.
    """
    design, fit = inference.design, inference.fit
    rows, most = design.rows, max(_LEAST_ROWS, _MOST_WORK // len(fit.coefficients) ** 2)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    features = {index: _Feature(design.encoding, fit, index) for index in {change.input for change in changes}}
    totals, weights = np.zeros((len(changes), 2, 1 + len(fit.coefficients))), np.zeros(len(changes))
    for block in design.blocks(rows) if changes else ():
        terms = design.sparse_rows(block)
        eta = terms.combined(fit.coefficients)
        own = _Probabilities.at(fit, eta)
        for place, change in enumerate(changes):
            weights[place] += features[change.input].add_sums(totals[place], change, block, terms, eta, own)
    means = (totals / np.where(weights > 0, weights, nan)[:, None, None]).reshape(-1, totals.shape[-1])
    errors = inference.errors_at(fit.factorisation.orthonormal(means[:, 1:].T))
    return np.column_stack([means[:, 0], errors]).reshape(-1, 2, 2)


@dataclass(frozen=True, eq=False)
class _Probabilities:
    values: Floats
    slopes: Floats
    """Their derivatives by η."""

    @classmethod
    def at(cls, fit: Fit, eta: Floats) -> "_Probabilities":
        p = fit.family.mean(eta)
        return cls(p, p * (1 - p))


class _Feature:
    """An input and the terms that it is in. Only these are encoded anew when it moves."""

    def __init__(self, encoding: Encoding, fit: Fit, index: int) -> None:
        self._fit, self._index, self._mark = fit, index, encoding.mark_of(index)
        self._places = np.array(encoding.terms_with[index], np.int64)
        self._encoding = replace(encoding, terms=tuple(encoding.terms[place] for place in self._places))

    def add_sums(
        self, totals: Floats, change: Change, block: Block, terms: SparseRows, eta: Floats, own: _Probabilities
    ) -> float:
        """Adds each estimate's weighted total, followed by its gradient by the coefficients. Gives the weight."""
        weights, places = self._weights(block), self._places + 1
        before, effect = self._moved(block, None)
        rest, p = eta - effect, own
        if change.start:
            before, effect = self._moved(block, change.start)
            p = _Probabilities.at(self._fit, rest + effect)
        after, new_effect = self._moved(block, change.end)
        q = _Probabilities.at(self._fit, rest + new_effect)
        at_start, at_end = (p.slopes, q.slopes) if weights is None else (p.slopes * weights, q.slopes * weights)

        sums, start_sums = np.full(totals.shape, nan), before.sums(at_start)
        sums[0, 0], sums[0, 1:] = total(q.values - p.values, weights), terms.sums(at_end - at_start)
        sums[0, places] = after.sums(at_end) - start_sums
        if change.step is not None:
            slopes = (new_effect - effect) * at_start
            sums[1, 0], sums[1, 1:] = slopes.sum(), terms.sums((1 - 2 * p.values) * slopes)
            sums[1, places] += after.sums(at_start) - start_sums
            sums[1] /= change.step
        totals += sums
        return len(block) if weights is None else float(weights.sum())

    def _moved(self, block: Block, move: Move | None) -> tuple[SparseRows, Floats]:
        """The terms, and what they add to η."""
        inputs = [move(x) if move and k == self._index else x for k, x in enumerate(block.inputs)]
        rows = self._encoding.sparse_rows(inputs, len(block))
        return rows, rows.combined(self._fit.coefficients[self._places])

    def _weights(self, block: Block) -> Floats | None:
        """A filled number is moved only in the rows that have one, and its mark only in those that lack it."""
        if self._mark is None:
            return block.weights
        moved = block.inputs[self._mark] == (self._mark == self._index)
        return np.asarray(moved * (1.0 if block.weights is None else block.weights))
