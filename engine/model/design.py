"""The numbers that a model is fitted to. The design matrix is only ever made a block of rows at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column
from engine.data.parse.cells import doubt_of, unreadable
from engine.data.table import Table
from engine.model.encoding import Encoding, learn_encoding
from engine.model.spec import ModelSpec
from engine.model.target import as_numbers, check_exposure, check_target, fitted_target
from engine.model.terms.basis import Basis
from engine.model.terms.layout import inputs_for
from engine.model.terms.sparse_rows import SparseRows
from engine.problems import Refusal, Remedy
from engine.progress import checkpoint
from engine.text.translation import _

BLOCK_ROWS = 8192
"""Small enough that a block stays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Block:
    """Some of a design's rows."""

    inputs: list[Floats]
    target: Floats
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.target)


@dataclass(frozen=True, eq=False)
class Design:
    """Every array has an entry for each row of the table, fitted or not."""

    encoding: Encoding
    inputs: list[Floats]
    target: Floats
    """As it is fitted: the logarithm of a log target, and 0 or 1 for yes or no."""
    observed: Floats
    """The target in the units of the predictions."""
    weights: Floats | None
    used: Flags
    """The rows that are fitted."""
    to_predict: Flags
    """The rows whose features are all there and whose target is blank."""
    left_out: Flags
    """The rows that hold something, are not excluded, and yet can be neither fitted nor predicted."""
    substituted: dict[int, Flags] = field(default_factory=dict)
    """By input, where some are to be predicted: the rows that were read as the mean or as another level."""
    held_out: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions of the held-out rows that have a target and can be predicted."""

    @cached_property
    def rows(self) -> Ints:
        """The positions of the fitted rows."""
        return np.flatnonzero(self.used)

    def block(self, rows: Ints | slice) -> Block:
        return Block([values[rows] for values in self.inputs], self.target[rows], self.weights_at(rows))

    def weights_at(self, rows: Ints | Flags | slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def weight_of(self, rows: Ints) -> float:
        return float(len(rows) if self.weights is None else self.weights[rows].sum())

    def only(self, rows: Ints) -> Design:
        """The design of a table of just these rows, which are gathered once for all its passes."""
        block, used = self.block(rows), np.ones(len(rows), bool)
        return Design(self.encoding, block.inputs, block.target, block.target, block.weights, used, ~used, ~used)

    def blocks(self, rows: Ints | None = None, size: int = BLOCK_ROWS) -> Iterator[Block]:
        """The fitted rows, or those at the ascending positions `rows`, in order."""
        rows = self.rows if rows is None else rows
        for start in range(0, len(rows), size):
            checkpoint(start / len(rows))
            some = rows[start : start + size]
            unbroken = some[-1] - some[0] == len(some) - 1
            yield self.block(slice(some[0], some[-1] + 1) if unbroken else some)

    def matrix(self, block: Block) -> Floats:
        return self.encoding.matrix(block.inputs, len(block))

    def sparse_rows(self, block: Block) -> SparseRows:
        return self.encoding.sparse_rows(block.inputs, len(block))

    def predict(self, coefficients: Floats, rows: Ints) -> Floats:
        """The linear predictor for the rows at these ascending positions; NaN where a feature is missing."""
        parts = [self.encoding.predict(coefficients, block.inputs, len(block)) for block in self.blocks(rows)]
        return np.concatenate(parts) if parts else np.empty(0)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Each term's least and greatest value among the fitted rows."""
        encoding, places = self.encoding.dense, self.encoding.dense_places
        low, high = np.zeros(len(self.encoding.terms)), np.ones(len(self.encoding.terms))
        if len(places):
            ends = [[(np.min(x), np.max(x)) for x in encoding.values(block.inputs)] for block in self.blocks()]
            low[places], high[places] = np.min(ends, axis=(0, 2)), np.max(ends, axis=(0, 2))
        return low, high

    def beyond_range(self, index: int, values: Floats) -> Flags:
        """Which values of an input lie outside those of the fitted rows. No level, time or exposure does."""
        basis = self.encoding.inputs[index]
        if basis.levels or basis.of_time or index == self.encoding.exposure:
            return np.zeros(len(values), bool)
        if (term := self.encoding.plain_terms.get(index)) is None:
            low, high = self._ranges[index]
        else:
            values, (low, high) = basis.scaled(values), (ends[term] for ends in self.extremes)
        return (values < low) | (values > high)

    @cached_property
    def _ranges(self) -> dict[int, tuple[float, float]]:
        """Of the numbers that have no plain term."""
        known, bases = self.encoding.plain_terms, self.encoding.inputs
        fitted = ((k, self.inputs[k][self.rows]) for k, basis in enumerate(bases) if not (basis.levels or k in known))
        return {index: (values.min(), values.max()) for index, values in fitted}


def fill_remedy(spec: ModelSpec) -> Remedy:
    return Remedy(_("Fill and Mark Blanks"), replace(spec, missing="fill"))


def build_design(table: Table, spec: ModelSpec, bases: Sequence[Basis] | None = None) -> Design:
    """`bases` read the model's features, if not as `inputs_for` would."""
    if spec.target is None:
        raise Refusal("no_target", _("Choose the column to predict."))
    target = table.column(spec.target)
    weights = None if spec.weights is None else table.column(spec.weights)
    bases = inputs_for(table, spec) if bases is None else bases
    features = [table.column(basis.column) for basis in bases]
    target = as_numbers(table, spec, target)
    _check_columns(target, features, weights, [basis.column for basis in bases if not basis.lag])

    complete = table.included
    if spec.exposure is not None:
        check_exposure(table, spec, complete)
        complete &= table.column(spec.exposure).values > 0
    used = complete & target.present
    for basis, column in zip(bases, features, strict=True):
        used &= basis.usable(column)
    if weights is not None:
        _check_weights(weights, used)
        if used.any() and not (weights.values[used] > 0).any():
            raise Refusal("no_rows", _("No usable row has a weight above 0."), (weights.name,))
        used &= weights.values > 0
    if spec.cluster is not None:
        used = _in_a_cluster(table.column(spec.cluster), used)
    testable = None
    if table.set_aside is not None:
        testable, used = used & table.set_aside, _training_rows(table.held_out, used, bases, target.id)
    if not used.any():
        message = _("No row has a value both for “{target}” and for every feature.").format(target=target.name)
        gappy = spec.missing == "drop" and target.count and any(c.count < len(c) for c in features)
        empty = (column.name for column in features if not column.count)
        raise Refusal("no_rows", message, (target.name, *empty), (fill_remedy(spec),) if gappy else ())
    check_target(table, spec, target, used)

    encoding = learn_encoding(table, spec, used, bases)
    to_predict, left_out = complete & ~target.present, table.active & ~used
    for basis, column in zip(bases, features, strict=True) if to_predict.any() else ():
        to_predict &= basis.predictable(column)
    if left_out.any():
        holds_something = np.logical_or.reduce([column.filled for column in table.columns])
        to_predict &= holds_something & ~unreadable(target)
        left_out &= holds_something & ~to_predict
    inputs = [source.read(table) for source in encoding.inputs]
    fitted = fitted_target(target, spec, used)
    substituted = {
        index: source.substituted(table.column(source.column))
        for index, source in enumerate(encoding.inputs if to_predict.any() else ())
    }
    weighing = None if weights is None else weights.values
    design = Design(encoding, inputs, fitted, target.values, weighing, used, to_predict, left_out, substituted)
    return design if testable is None else replace(design, held_out=_scored_rows(design, spec, testable))


def _training_rows(held_out: Flags, usable: Flags, bases: Sequence[Basis], target: int) -> Flags:
    """Nor is a row fitted if one of its features is a held-out row's target, through a lag."""
    used = usable & ~held_out
    for basis in bases:
        if basis.column == target:
            used &= ~basis.lagged(held_out, False)
    if usable.any() and not used.any():
        raise Refusal("no_rows", _("Every usable row is held out, so none is left to fit."))
    return used


def _scored_rows(design: Design, spec: ModelSpec, rows: Flags) -> Ints:
    """Without those of an unknown level, or with a target that the family cannot give."""
    for values in (design.target, *design.inputs):
        rows = rows & np.isfinite(values)
    if spec.family != "linear":
        rows &= design.target >= 0 if spec.family == "poisson" else np.isin(design.target, (0, 1))
    return np.flatnonzero(rows)


def _check_columns(target: Column, features: list[Column], weights: Column | None, unlagged: list[int]) -> None:
    numeric = [target] if weights is None else [target, weights]
    refuse_doubts(*numeric, *features)
    for column in numeric:
        if column.kind == "text":
            message = _("“{name}” holds text, where the target and the weights need numbers.")
            raise Refusal("not_numeric", message.format(name=column.name), (column.name,))
    if target.id in [*unlagged, *(column.id for column in numeric[1:])]:
        message = _("“{name}” is the target, so it cannot also be a feature or the weights.")
        raise Refusal("target_is_feature", message.format(name=target.name), (target.name,))


def refuse_doubts(*columns: Column) -> None:
    for column in columns:
        if doubt := doubt_of(column):
            raise Refusal.of(doubt)


def _in_a_cluster(cluster: Column, used: Flags) -> Flags:
    refuse_doubts(cluster)
    if used.any() and not (used & cluster.present).any():
        message = _("“{name}” is blank in every usable row, so it gives no clusters.")
        raise Refusal("no_rows", message.format(name=cluster.name), (cluster.name,))
    return used & cluster.present


def _check_weights(weights: Column, used: Flags) -> None:
    negative = np.flatnonzero(used & (weights.values < 0))
    if len(negative):
        message = _("A weight cannot be negative, as “{name}” is in row {row}.")
        raise Refusal("negative_weight", message.format(name=weights.name, row=negative[0] + 1), (weights.name,))
