"""For yes or no: how much the probability differs with a feature, on average over the fitted rows."""

from collections.abc import Callable, Iterator
from math import nan

import numpy as np

from engine.arrays import Floats
from engine.model.inference import Inference

Move = Callable[[Floats], Floats]
"""From the rows' own values of a feature to the values that they are given instead."""

_MOST_WORK, _LEAST_ROWS = 200_000_000, 2000
"""The work is rows × terms². Beyond it, the average is over a random sample of the rows."""


class AverageEffects:
    """Each result is an estimate with its standard error, which is by the delta method."""

    def __init__(self, inference: Inference) -> None:
        self._inference, self._design, self._fit = inference, inference.design, inference.fit
        self._rows, most = self._design.rows, max(_LEAST_ROWS, _MOST_WORK // len(self._fit.coefficients) ** 2)
        if len(self._rows) > most:
            self._rows = np.sort(np.random.default_rng(0).choice(self._rows, most, replace=False))

    def difference(self, index: int, start: Move, end: Move) -> tuple[float, float]:
        """Between the two sets of values, of the input that has this index."""

        def terms(before: Floats, after: Floats, weights: Floats) -> tuple[float, Floats]:
            p, q = self._fit.predict(before), self._fit.predict(after)
            return float((q - p) @ weights), after @ (q * (1 - q) * weights) - before @ (p * (1 - p) * weights)

        return self._averaged(index, start, end, terms)

    def slope(self, index: int, step: float) -> tuple[float, float]:
        """The average marginal effect, p·(1 − p)·dη/dx, of a feature in which η is linear."""

        def terms(before: Floats, after: Floats, weights: Floats) -> tuple[float, Floats]:
            p, derivatives = self._fit.predict(before), (after - before) / step
            slopes, weights = self._fit.coefficients @ derivatives, p * (1 - p) * weights
            return float(slopes @ weights), derivatives @ weights + before @ ((1 - 2 * p) * slopes * weights)

        return self._averaged(index, lambda x: x, lambda x: x + step, terms)

    def _averaged(
        self, index: int, start: Move, end: Move, sums: Callable[..., tuple[float, Floats]]
    ) -> tuple[float, float]:
        """`sums` gives a block's weighted total, and that total's gradient by the coefficients."""
        total, gradient, weight = 0.0, np.zeros(len(self._fit.coefficients)), 0.0
        for before, after, weights in self._moved(index, start, end):
            some, its_gradient = sums(before, after, weights)
            total, gradient, weight = total + some, gradient + its_gradient, weight + weights.sum()
        if not weight:
            return nan, nan
        error = self._inference.errors_at(self._fit.factorisation.orthonormal(gradient[:, None] / weight))
        return float(total / weight), float(error[0])

    def _moved(self, index: int, start: Move, end: Move) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Each block's design matrix before and after, and its weights.

        A filled number is moved only in the rows that have one, and the mark of its blanks only in those that lack it.
        """
        encoding = self._design.encoding
        mark = encoding.mark_of(index)
        for block in self._design.blocks(self._rows):
            before, after = (
                encoding.matrix([move(x) if k == index else x for k, x in enumerate(block.inputs)], len(block))
                for move in (start, end)
            )
            weights = np.ones(len(block)) if block.weights is None else block.weights
            yield before, after, weights if mark is None else weights * (block.inputs[mark] == (mark == index))
