"""The rows that are searched, and the folds in which the search is repeated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import ceil, nan

import numpy as np

from engine.analysis.suggestion.result import HeldOut, Validation
from engine.arrays import Flags, Floats, Ints
from engine.data.table import Table
from engine.model.covariance.groups import Groups
from engine.model.cross_validation import Folds, TimeOrder, fold_numbers
from engine.model.design import Design, build_design
from engine.model.families import family_of
from engine.model.families.generalised.likelihood import Likelihood
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.text.translation import _

FOLDS = 5
_MOST_ROWS = 20_000
_MOST_CELLS = 4_000_000
_FEWEST_SAMPLED = 2000
_FEWEST_DATES = 10
_ENOUGH_TESTED = 150
_UNCAPPED = 0.98


@dataclass(frozen=True, eq=False)
class SearchedRows:
    """Its arrays have an entry for each of `rows`."""

    table: Table
    """The whole table, or a sample of its rows."""
    spec: ModelSpec
    """Without terms."""
    folds: Folds
    observed: Floats
    weights: Floats
    """Their mean is 1."""
    offset: Floats
    units: Ints
    """Rows with the same number are not independent: they are of one cluster."""
    validation: Validation
    share: float
    """Of the usable rows."""
    may_take_logarithm: bool
    """Whether the target of a linear model is above 0 in every usable row, and varies enough for that to matter."""

    @classmethod
    def of(cls, table: Table, spec: ModelSpec, columns: Sequence[int], carried: Iterable[int] = ()) -> SearchedRows:
        """For a search among `columns`. A sampled table has the `carried` ones too."""
        design = build_design(table, spec)
        usable = rows = design.rows
        _check_sizes(design, spec)
        most = max(_FEWEST_SAMPLED, min(_MOST_ROWS, _MOST_CELLS // max(len(columns), 1)))
        if sampled := len(usable) > most:
            rows = np.sort(np.random.default_rng(0).choice(usable, most, replace=False))
            needed = dict.fromkeys([*spec.columns, *columns, *carried])
            taken = tuple(table.column(column).take(rows) for column in needed)
            table = Table(taken, table.row_ids[rows], np.zeros(most, bool))
        places = np.arange(most) if sampled else rows
        folds, units, validation = _folds(table, spec, columns, places)
        order = np.searchsorted(places, np.concatenate(folds.rows))
        block = design.block(rows[order])
        weights = np.ones(len(rows)) if block.weights is None else block.weights / block.weights.mean()
        offset = np.zeros(len(rows)) + design.encoding.offset(block.inputs)
        validation = replace(validation, folds=len(folds.rows) - folds.in_time_order, rows=len(rows), sampled=sampled)
        share, values = len(rows) / len(usable), design.observed[usable]
        positive = spec.family == "linear" and bool(0 < 1.5 * values.min() < values.max())
        return cls(table, spec, folds, block.target, weights, offset, units[order], validation, share, positive)

    @cached_property
    def rows(self) -> Ints:
        """Positions in `table`, fold after fold."""
        return np.concatenate(self.folds.rows)

    @cached_property
    def used(self) -> Flags:
        return np.bincount(self.rows, minlength=len(self.table)) > 0

    @cached_property
    def slices(self) -> list[slice]:
        """Each fold's entries."""
        return [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, self.folds.rows)]))]

    @cached_property
    def tested(self) -> slice:
        """The entries that are held out in their turn."""
        return slice(self.slices[self.splits[0][0]].start, None)

    @cached_property
    def splits(self) -> list[tuple[int, list[int]]]:
        """Each tested fold, and those that it is predicted from. Of many independent rows, some are enough."""
        splits = [*self.folds.splits()]
        if self.validation.kind != "random":
            return splits
        return splits[-ceil(_ENOUGH_TESTED / len(self.folds.rows[-1])) :]

    @cached_property
    def likelihood(self) -> Likelihood | None:
        """None for a linear model."""
        family = family_of(self.spec)
        return family if isinstance(family, Likelihood) else None

    def losses(self, eta: Floats, log_target: bool, rows: slice) -> Floats:
        """For these rows: the deviance, or the squared error in the target's own units."""
        if self.likelihood:
            return self.likelihood.deviances(eta, self.observed[rows])
        return ((np.exp(eta) if log_target else eta) - self.observed[rows]) ** 2

    def error(self, eta: Floats, log_target: bool, left_out: Floats | None = None) -> HeldOut:
        """Of forecasts for the `tested` rows.

        `left_out` has the same model's leave-one-out η for every row. It flatters a searched model, but shows how much
        easier or harder the tested rows are than all. The largest losses are capped for that comparison, as one wild
        row among the few tested would decide it. The result is never below the error that flatters.
        """
        losses, weights = self._both_losses(eta, log_target, self.tested), self.weights[self.tested]
        means = losses @ weights / weights.sum()
        if left_out is not None and self.validation.kind == "random":
            everywhere = self._both_losses(left_out, log_target, slice(None))
            pair = np.hstack([losses, everywhere[:, self.tested]])
            rank = int(_UNCAPPED * pair.shape[1])
            searched, tested = (np.minimum(pair, np.partition(pair, rank)[:, [rank]]).reshape(2, 2, -1) @ weights).T
            ratios = np.divide(searched, tested, np.ones(2), where=tested > 0).clip(1)
            means = ratios * (everywhere @ self.weights) / len(self.rows)
        first, second = means.tolist()
        log_loss = second / 2 if self.spec.family == "logistic" else nan
        return HeldOut(first**0.5, log_loss, second**0.5 if log_target else nan)

    def _both_losses(self, eta: Floats, log_target: bool, rows: slice) -> Floats:
        """The squared errors, and the same on the scale that is fitted: the deviances, or those of the logarithms."""
        losses = self.losses(eta, log_target, rows)
        if log_target:
            return np.array([losses, (eta - np.log(self.observed[rows])) ** 2])
        squares = (self.likelihood.mean(eta) - self.observed[rows]) ** 2 if self.likelihood else losses
        return np.array([squares, losses])

    def lead(self, losses: Floats, rival: Floats) -> float:
        """By how many standard errors these losses of the `tested` rows are below the rival's."""
        gains = self.weights[self.tested] * (rival - losses)
        totals = np.bincount(self.units[self.tested], gains - gains.mean())
        return float(gains.sum() / (np.linalg.norm(totals) or np.inf))


def _folds(table: Table, spec: ModelSpec, columns: Sequence[int], rows: Ints) -> tuple[Folds, Ints, Validation]:
    """By cluster, or else in the order of a date that nearly every row has, or else at random."""
    units, validation = np.arange(len(rows)), Validation()
    if spec.cluster is not None and (clusters := Groups.of(table.column(spec.cluster), rows)).count > 1:
        units, validation = clusters.numbers, Validation("cluster", clusters.column.name)
    else:
        for date in (column for column in map(table.column, columns) if column.kind == "date"):
            known = date.values[rows][date.present[rows]]
            if len(known) >= 0.9 * len(rows) and len(np.unique(known)) >= _FEWEST_DATES:
                order = TimeOrder(date.name, np.where(date.present, date.values, known.min()))
                return Folds(order.periods(rows, FOLDS), in_time_order=True), units, Validation("time", date.name)
    count = min(FOLDS, int(units.max()) + 1)
    numbers = fold_numbers(int(units.max()) + 1, count)[units]
    return Folds([rows[numbers == fold] for fold in range(count)]), units, validation


def _check_sizes(design: Design, spec: ModelSpec) -> None:
    """The search keeps fewer digits than a fit does, and multiplies squares."""
    size, weights = np.abs(design.observed[design.rows]).max(), design.weights_at(design.rows)
    largest = 1e15 if spec.family == "poisson" else 1e70
    if size > largest or 0 < size < 1e-70 or (weights is not None and weights.max() / 1e12 > np.median(weights)):
        message = _("The target or the weights are too extreme for the search. Look for a slip, or use other units.")
        raise Refusal("out_of_range", message)
