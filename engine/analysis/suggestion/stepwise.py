"""One stepwise search on some of the rows: add a part, drop one, or change its form, while the score falls."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import exp, inf, log

import numpy as np

from engine.analysis.suggestion.forms import Part, slot_of
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.quick_fit import quick_fit, ridge_for, working
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.arrays import Flags, Floats, Ints
from engine.model.design import Block
from engine.model.families import family_of
from engine.model.spec import Feature
from engine.model.sweep import sweep
from engine.progress import checkpoint

_MOST_PARTS = 30
_MOST_PRODUCTS = 8
_MOST_MISSES = 3
"""Of moves in a row that were expected to lower the score and did not."""
_COLUMNS_A_MISS = 10
"""A wide table is allowed more, as a few far rows overstate the gains of many of its columns."""
_TERM_CHARGE = 0.5
"""Beyond the 2 or so that leaving one out charges by itself."""
_LEAST_GAIN = 0.0015
"""The share of the loss that a feature must save, however many rows there are."""
_SPREAD_GAIN = 8
"""Times t² of the rows' gains must exceed the charge. Under normal errors, 4·t² is about the fall in the score."""
_ONE_ROWS_SHARE = 0.3
"""A product that adds more to a row's leverage rests on that row, and is wild for new ones."""
_WIDTHS = 2, 7, 16
"""Moves of up to so many terms are judged together."""
_SEPARATION = 15
"""The charge for separation, as the model would need a penalty and lose its intervals."""


@dataclass(frozen=True, eq=False)
class Model:
    parts: tuple[Part, ...]
    eta: Floats
    """For every row of the sample, fitted or not."""
    left_out: Floats
    """Each fitted row's η from the fit without it."""
    loss: float
    """The mean of those rows'."""
    charge: float = 0.0
    """For its size."""
    leverages: Floats | float = 0.0


class Stepwise:
    def __init__(self, sample: SearchedRows, folds: Sequence[int], log_target: bool, columns: int) -> None:
        """It fits the rows of these folds, and chooses among so many columns."""
        self.sample, self.folds, self.log_target, self.columns = sample, folds, log_target, columns
        self.weights = np.zeros(len(sample.rows))
        for fold in folds:
            self.weights[sample.slices[fold]] = sample.weights[sample.slices[fold]]
        self.count, self._weight = int(np.count_nonzero(self.weights)), float(self.weights.sum())
        self._most_misses = min(max(_MOST_MISSES, columns // _COLUMNS_A_MISS), 4 * _MOST_MISSES)
        self._yes_or_no = sample.spec.family == "logistic"
        self.target = np.log(sample.observed) if log_target else sample.observed
        self._family, self._rows = family_of(sample.spec), Block([], self.target, self.weights)
        mean = self.weights @ self.target / (self.weights @ np.exp(sample.offset))
        eta = sample.offset + mean
        if family := sample.likelihood:
            eta = sample.offset + family.link(np.asarray(mean)).clip(-30, 700)
        self._gram: Floats | None = None
        """Of the pool that it last chose from, for a linear model."""
        self._base = eta
        """η of the model without features."""
        self._least_loss = 1e-10 * self._loss(eta) + 1e-300
        self.model = self._first = Model((), eta, eta, self._loss(eta))
        self.path = {0: self.model}
        """The last model of each size that it reached."""
        # The share of n keeps a long table's model small, and the logarithm allows for the choice among the columns.
        self._least_gain = _LEAST_GAIN * self.count * (min(self.model.loss, 1) if self._yes_or_no else 1)
        choice = log(max(columns, 2))
        self._charges = self._least_gain + 0.5 * choice, 1.5 * self._least_gain + 1.5 * choice + 1
        """For a feature, and for a product."""

    @property
    def evidence(self) -> float:
        """How far the search has lowered its score, which is on the scale of a likelihood ratio."""
        return self._score(self._first) - self._score(self.model)

    def with_optimism(self, loss: float, size: int) -> float:
        """The leave-one-out loss of the path's model of this size, raised to allow for its having been chosen."""
        optimism = 2 * (self.path[size].charge - size * self._least_gain) / self.count
        return loss + optimism if self._yes_or_no else loss * exp(optimism)

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        return working(self._family, self._rows, eta)

    def improve(self, pool: Pool, allowed: Collection[Part], insisted: Collection[Feature]) -> None:
        """An insisted feature may change its form, but stays."""
        self._choose_from(pool)
        chosen = [pool.place[part] for part in self.model.parts or insisted]
        fixed = (pool.slots[:, None] == pool.slots[[pool.place[feature] for feature in insisted]]).any(axis=1)
        offered = np.zeros(len(pool.parts), bool)
        offered[[pool.place[part] for part in allowed]] = True
        if not self.model.parts:
            self._first = self._fitted(chosen)
            self._take(self._first)
        while self._make_moves(offered, fixed) and self.sample.likelihood:
            pass

    def _choose_from(self, pool: Pool) -> None:
        self._pool, self._gram = pool, None if self.sample.likelihood else pool.gram(self.folds)
        self._costs = np.append(np.take(self._charges, pool.is_product * 1), 0) + _TERM_CHARGE * pool.sizes

    def retrace(self, pool: Pool, insisted: Collection[Feature]) -> None:
        """Makes the path anew from the present model's own parts, adding the one that gains most at each step."""
        self._choose_from(pool)
        last, remaining = self.model, np.zeros(len(pool.parts), bool)
        remaining[[pool.place[part] for part in last.parts]] = True
        chosen = [pool.place[part] for part in last.parts if slot_of(part) in map(slot_of, insisted)]
        swept, inside = self._swept(pool.terms_of(chosen))
        self._take(self._fitted(chosen))
        while len(chosen) < len(last.parts) - 1:
            checkpoint()
            remaining[chosen] = False
            places = np.flatnonzero(remaining)
            changes, terms = self._changes(swept, np.full(len(places), pool.none), places)
            best = changes.argmin()
            chosen, own = [*chosen, places[best]], terms[best, : pool.sizes[places[best]]]
            self._take(self._fitted(chosen) if self._gram is None else self._updated(chosen, swept, inside, own))
            sweep(swept, inside, own)
        self._take(last)

    def _take(self, model: Model) -> None:
        self.model = self.path[len(model.parts)] = model

    def _make_moves(self, offered: Flags, fixed: Flags) -> bool:
        """Whether it moved. The working weights stay those of the model that it starts from, for a few moves."""
        pool, start = self._pool, self.model
        chosen = [pool.place[part] for part in start.parts]
        swept, inside = self._swept(pool.terms_of(chosen))
        untried, misses = np.ones(len(pool.parts), bool), 0
        for _move in range(2 * len(chosen) + 1 if self.sample.likelihood else 4 * _MOST_PARTS):
            checkpoint()
            for part, old, new, terms in self._moves(swept, chosen, offered & untried, fixed | ~untried):
                changed = [new if each == old else each for each in chosen] if old != pool.none else [*chosen, new]
                changed = [each for each in changed if each != pool.none]
                linear = self._gram is not None
                model = self._updated(changed, swept, inside, terms) if linear else self._fitted(changed)
                if self._improves(model, pool.sizes[new] > pool.sizes[old]):
                    sweep(swept, inside, terms)
                    self._take(model)
                    chosen, misses = changed, 0
                    break
                untried[part], misses = False, misses + 1
                if misses == self._most_misses:
                    return self.model is not start
            else:
                break
        return self.model is not start

    def _improves(self, model: Model, grows: bool) -> bool:
        """A curve or a product must also gain in many rows, or it would be bent to a few extreme ones."""
        now, last = self.model, model.parts[-1] if len(model.parts) > len(self.model.parts) else None
        if not self._score(model) < self._score(now) - 1e-6:
            return False
        if not grows or self.sample.likelihood or (isinstance(last, Feature) and not last.spline):
            return True
        gains = self.weights * ((self.target - now.left_out) ** 2 - (self.target - model.left_out) ** 2)
        gains /= np.abs(gains).max()
        return bool(_SPREAD_GAIN * gains.sum() ** 2 > (model.charge - now.charge) * (gains @ gains))

    def _score(self, model: Model) -> float:
        if self._yes_or_no:
            return self.count * model.loss + model.charge
        return self.count * log(model.loss + self._least_loss) + model.charge

    def _loss(self, eta: Floats) -> float:
        family = self.sample.likelihood
        losses = family.deviances(eta, self.target) if family else (self.target - eta) ** 2
        return float(self.weights @ losses / self._weight)

    def system(self, pool: Pool) -> tuple[Floats, Floats, float]:
        """XᵀWX, XᵀWz and zᵀWz of the present model's least-squares step. z is without the offset and the mean."""
        weights, residuals = self.working(self.model.eta)
        response = self.model.eta + residuals - self._base
        if self.sample.likelihood:
            rooted = pool.matrix * np.sqrt(weights)
            gram = rooted @ rooted.T
        else:
            gram = pool.gram(self.folds) if self._gram is None or pool is not self._pool else self._gram
        return gram, pool.matrix @ (weights * response), float(weights @ response**2)

    def eta_of(self, coefficients: Floats, matrix: Floats) -> Floats:
        return np.asarray(coefficients @ matrix + self._base)

    def _swept(self, terms: Ints) -> tuple[Floats, Flags]:
        """The sums of squares with these terms swept in. The target is last, after a row of zeros for padding."""
        gram, moments, squares = self.system(self._pool)
        size = len(gram)
        swept, inside = np.zeros((size + 2, size + 2)), np.zeros(size + 2, bool)
        swept[:size, :size] = gram
        swept[-1, :size] = swept[:size, -1] = moments
        swept[-1, -1] = squares
        swept[range(size), range(size)] += ridge_for(self._family, gram[0, 0])
        sweep(swept, inside, terms)
        return swept, inside

    def _moves(
        self, swept: Floats, chosen: list[int], offered: Flags, fixed: Flags
    ) -> Iterator[tuple[int, int, int, Ints]]:
        """Those expected to lower the score, the best first: the part, the old and new in its slot, the terms."""
        pool = self._pool
        held = np.full(len(pool.parts), pool.none)
        held[pool.slots[chosen]] = chosen
        old, places = held[pool.slots], np.arange(len(pool.parts))
        new = np.where(old == places, pool.none, places)
        possible = np.where(old == places, ~fixed, offered)
        # A product needs its factors among the features, as they are or as the straight part of a spline.
        present = old[pool.factors]
        supported = ((present == pool.factors) | (pool.lines[present] == pool.factors)).all(axis=1)
        products = [part for part in chosen if pool.is_product[part]]
        possible &= ~pool.is_product | supported & ((old != pool.none) | (len(products) < _MOST_PRODUCTS))
        for factor in set(pool.factors[products].flat):
            possible &= (pool.slots != pool.slots[factor]) | (new == factor) | (pool.lines[new] == factor)
        growth = pool.sizes[new] - pool.sizes[old]
        possible &= (growth <= 0) | (pool.sizes[chosen].sum() + growth < 0.6 * self.count)
        if len(chosen) >= _MOST_PARTS:
            possible &= old != pool.none
        places = np.flatnonzero(possible)
        old, new = old[places], new[places]
        changes, terms = self._changes(swept, old, new)
        for move in np.argsort(changes, kind="stable")[: self._most_misses]:
            if changes[move] < -1e-6:
                yield places[move], old[move], new[move], terms[move, : pool.sizes[old[move]] + pool.sizes[new[move]]]

    def _changes(self, swept: Floats, old: Ints, new: Ints) -> tuple[Floats, Ints]:
        """What putting each new part in the old one's place should do to the score, and the terms of both, padded."""
        pool = self._pool
        widths = pool.sizes[old] + pool.sizes[new]
        steps = np.arange(widths.max(initial=0))
        beyond = steps - pool.sizes[old, None]
        terms = np.where(beyond < 0, pool.starts[old, None] + steps, pool.starts[new, None] + beyond)
        terms[steps >= widths[:, None]] = len(swept) - 2
        squares = max(swept[-1, -1], 0) + self._least_loss
        falls = _falls(swept, terms, widths)
        if not self._yes_or_no:
            falls = -self.count * np.log(np.maximum(1 - falls / squares, 1e-12))
        return self._costs[new] - self._costs[old] + 2 * (pool.sizes[new] - pool.sizes[old]) - falls, terms

    def _fitted(self, chosen: list[int]) -> Model:
        terms = self._pool.terms_of(chosen)
        matrix, gram = self._pool.matrix[terms], None if self._gram is None else self._gram[terms[:, None], terms]
        fit = quick_fit(self._family, self._rows, matrix, self._base, self.model.eta, 1e-3 * self.model.loss, gram)
        leverages = fit.weights * np.einsum("ij,ij->j", fit.inverse @ matrix, matrix)
        shares = fit.inverse.diagonal() * ridge_for(self._family, fit.weights.sum())
        return self._scored(chosen, fit.eta, fit.response, leverages, shares)

    def _updated(self, chosen: list[int], swept: Floats, inside: Flags, terms: Ints) -> Model:
        """The linear fit once these terms are swept in or out, for the cost of those terms alone."""
        rows, entering = swept[terms], ~inside[terms]
        held, inverse = np.flatnonzero(inside), np.linalg.inv(rows[:, terms])
        # Each row's entries for these terms, had it been swept as one more column.
        entries = -rows[:, held] @ self._pool.matrix.take(held, axis=0)
        entries[entering] += self._pool.matrix[terms[entering]]
        solved = np.dot(inverse, entries)
        leverages = self.model.leverages + self.weights * np.einsum("ij,ij->j", solved, entries)
        shares = inverse.diagonal() * ridge_for(self._family, self._weight)
        return self._scored(chosen, self.model.eta + np.dot(rows[:, -1], solved), self.target, leverages, shares)

    def _scored(self, chosen: list[int], eta: Floats, response: Floats, leverages: Floats, shares: Floats) -> Model:
        """`shares` is the penalty's in what is known of each coefficient: a half or more among dependent terms."""
        pool = self._pool
        left_out = response - (response - eta) / np.maximum(1 - leverages, 0.01)
        # A row that alone decides a coefficient is forecast no better than before.
        np.copyto(left_out, self.model.left_out, where=leverages >= 0.99)
        loss, charge = self._loss(left_out), self._costs[chosen].sum()
        if len(chosen) > len(self.model.parts) and pool.is_product[chosen[-1]]:
            dependent = shares[-pool.sizes[chosen[-1]] :].max() > 0.3
            loss = inf if dependent or np.max(leverages - self.model.leverages) > _ONE_ROWS_SHARE else loss
        if self.sample.likelihood and ((shares > 0.02) & (shares < 0.3)).any():
            charge += _SEPARATION
        return Model(tuple(pool.parts[part] for part in chosen), eta, left_out, loss, charge, leverages)


def clipped_near(eta: Floats, fitted: Floats, margin: float = 0.1) -> Floats:
    """Within so many widths of the range of the fitted η, as the clipping of the features keeps a forecast."""
    low, high = fitted.min(axis=-1, keepdims=True), fitted.max(axis=-1, keepdims=True)
    return eta.clip(low - margin * (high - low), high + margin * (high - low))


def _falls(swept: Floats, terms: Ints, widths: Ints) -> Floats:
    """How far the residual sum of squares would fall if each row's terms T were swept in or out: sᵀ·S_TT⁻¹·s."""
    falls, kinds = np.zeros(len(terms)), np.searchsorted(_WIDTHS, widths)
    for kind in set(kinds.tolist()):
        moves = np.flatnonzero(kinds == kind)
        some = terms[moves, : widths[moves].max()]
        blocks = swept.take(some[:, :, None] * len(swept) + some[:, None, :])
        blocks.reshape(len(moves), -1)[:, :: some.shape[1] + 1] += some == len(swept) - 2
        cross = swept[-1][some]
        falls[moves] = (np.linalg.solve(blocks, cross[:, :, None])[:, :, 0] * cross).sum(axis=1)
    return falls
