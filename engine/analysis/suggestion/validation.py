"""Models on the path of a search, each with its forecasts for rows that the search did not see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from engine.analysis.suggestion.forms import Part
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.result import HeldOut
from engine.analysis.suggestion.ridge import STRENGTHS, Ridge
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.analysis.suggestion.stepwise import Stepwise, clipped_near
from engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Tried:
    sample: SearchedRows
    parts: tuple[Part, ...]
    log_target: bool
    eta: Floats
    """Of the tested rows, each from the search that did not see it."""
    left_out: Floats
    """Of every row, from a fit of these parts to the others. It is of use only where the folds are random."""
    strength: float = 0.0
    """Of a ridge penalty."""

    @cached_property
    def losses(self) -> Floats:
        return self.sample.losses(self.eta, self.log_target, self.sample.tested)

    @cached_property
    def loss(self) -> float:
        weights = self.sample.weights[self.sample.tested]
        return float(weights @ self.losses / weights.sum())

    @property
    def error(self) -> HeldOut:
        return self.sample.error(self.eta, self.log_target, self.left_out)

    @cached_property
    def left_out_loss(self) -> float:
        """Where the folds are not random, it is `loss`."""
        if self.sample.validation.kind != "random":
            return self.loss
        return float(np.mean(self.sample.weights * self.sample.losses(self.left_out, self.log_target, slice(None))))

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
    def of(cls, whole: Stepwise) -> Searches:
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
            model, whole = self.whole.path[size], self.whole
            left_out = clipped_near(model.left_out, np.append(whole.model.eta, model.eta))
            path.append(Tried(whole.sample, model.parts, whole.log_target, eta, left_out))
        return path

    def expected_loss(self, tried: Tried) -> float:
        """Of a model on the path, by leaving one out."""
        return self.whole.with_optimism(tried.left_out_loss, len(tried.parts))

    def loss_ratio(self, shrunk: Tried, tried: Tried) -> float:
        """To `tried`'s. Random folds test few rows, so their figure is averaged with that of leaving one out."""
        share = shrunk.loss / tried.loss
        if self.whole.sample.validation.kind != "random":
            return share
        return sqrt(share * shrunk.left_out_loss / self.expected_loss(tried))

    def ridge(self, pool: Pool, models: Sequence[tuple[Part, ...]], to_beat: float) -> Tried | None:
        """Ridge regression at its best strength, with a model for each of `all`. None if it cannot beat that loss."""
        sample, log_target, whole = self.whole.sample, self.whole.log_target, Ridge(self.whole, pool, models[0])
        left_out = clipped_near(whole.left_out, whole.etas)
        losses = sample.losses(left_out, log_target, slice(None)) @ sample.weights / len(sample.rows)
        if (random := sample.validation.kind == "random") and losses.min() > to_beat:
            return None
        tested = self._tested(
            [Ridge(fold, pool, model).etas for fold, model in zip(self.folds, models[1:], strict=True)]
        )
        if not random:
            losses = sample.losses(tested, log_target, sample.tested) @ sample.weights[sample.tested]
        best = int(np.where(whole.too_weak, np.inf, losses).argmin())
        return Tried(sample, models[0], log_target, tested[best], left_out[best], float(f"{STRENGTHS[best]:.2g}"))

    def _tested(self, etas: list[Floats]) -> Floats:
        """Each fold's η in its held-out rows."""
        sample, found = self.whole.sample, []
        margin = 1 if sample.folds.in_time_order else 0.25
        for (test, _fitted), search, eta in zip(sample.splits, self.folds, etas, strict=True):
            rows, rates = sample.slices[test], eta - sample.offset
            found.append(clipped_near(rates[..., rows], rates[..., search.weights > 0], margin) + sample.offset[rows])
        return np.concatenate(found, axis=-1)
