"""Models that a search came by, each with its forecasts for rows that the search did not see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis.suggestion.forms import Part
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.result import HeldOut
from engine.analysis.suggestion.searched_rows import Sample
from engine.analysis.suggestion.stepwise import Stepwise
from engine.arrays import Floats
from engine.progress import checkpoint

_STRENGTHS = np.geomspace(10, 1e-6, 22)


@dataclass(frozen=True, eq=False)
class Tried:
    sample: Sample
    parts: tuple[Part, ...]
    log_target: bool
    eta: Floats
    """Of the tested rows, each from the search that did not see it."""
    strength: float = 0.0
    """Of a ridge penalty."""

    @cached_property
    def losses(self) -> Floats:
        return self.sample.losses(self.eta, self.log_target, self.sample.tested)

    @cached_property
    def loss(self) -> float:
        weights = self.sample.weights[self.sample.tested]
        return float(weights @ self.losses / weights.sum())

    def lead_over(self, rival: Tried) -> float:
        """In standard errors."""
        return self.sample.lead(self.losses, rival.losses)


@dataclass(frozen=True)
class Searches:
    whole: Stepwise
    """On all the rows."""
    folds: Sequence[Stepwise]
    """Without each tested fold."""

    @classmethod
    def beside(cls, whole: Stepwise) -> Searches:
        sample = whole.sample
        return cls(
            whole, [Stepwise(sample, fitted, whole.log_target, whole.columns) for _test, fitted in sample.splits]
        )

    @property
    def all(self) -> list[Stepwise]:
        return [self.whole, *self.folds]

    def path(self, fewest: int) -> list[Tried]:
        """From so many parts up. The last is judged by each fold's last, and any other by the fold's of its size."""
        last, path = len(self.whole.model.parts), []
        for size in range(fewest, last + 1):
            sizes = (len(f.model.parts) if fewest < size == last else min(size, len(f.model.parts)) for f in self.folds)
            eta = self._tested([fold.path[own].eta for fold, own in zip(self.folds, sizes, strict=True)])
            path.append(Tried(self.whole.sample, self.whole.path[size].parts, self.whole.log_target, eta))
        return path

    def error(self, tried: Tried) -> HeldOut:
        whole = self.whole
        like = whole.held_near((whole.model if tried.strength else whole.path[len(tried.parts)]).left_out)
        like = like if tried.log_target == whole.log_target else np.exp(like)
        return whole.sample.error(tried.eta, tried.log_target, like)

    def shrunk(self, pool: Pool, models: Sequence[tuple[Part, ...]]) -> Tried:
        """Ridge regression at its best strength. There is a model for each of `all`."""
        etas = []
        for search, model in zip(self.folds, models[1:], strict=True):
            checkpoint()
            terms = pool.terms_of(pool.place[part] for part in model)[1:]
            gram, moments, _squares = search.system(pool)
            means = gram[0, terms] / gram[0, 0]
            values, vectors = np.linalg.eigh(gram[terms[:, None], terms] - gram[0, 0] * np.outer(means, means))
            rotated = (moments[terms] - means * moments[0]) @ vectors
            slopes = rotated / (values.clip(0) + _STRENGTHS[:, None] * search.weights.sum()) @ vectors.T
            intercepts = moments[0] / gram[0, 0] - slopes @ means
            etas.append(search.eta_of(slopes, pool.matrix[terms]) + intercepts[:, None])
        sample, log_target, tested = self.whole.sample, self.whole.log_target, self._tested(etas)
        best = int((sample.losses(tested, log_target, sample.tested) @ sample.weights[sample.tested]).argmin())
        return Tried(sample, models[0], log_target, tested[best], float(f"{_STRENGTHS[best]:.2g}"))

    def _tested(self, etas: list[Floats]) -> Floats:
        """Each fold's η in its held-out rows, kept near the fitted rows' as the clipping of its features would."""
        sample, found = self.whole.sample, []
        reach = 1 if sample.folds.in_time_order else 0.25
        for (test, _fitted), search, eta in zip(sample.splits, self.folds, etas, strict=True):
            rows, rates = sample.slices[test], eta - sample.offset
            fitted = rates[..., search.weights > 0]
            low, high = fitted.min(axis=-1, keepdims=True), fitted.max(axis=-1, keepdims=True)
            margin = reach * (high - low)
            found.append(rates[..., rows].clip(low - margin, high + margin) + sample.offset[rows])
        return np.concatenate(found, axis=-1)
