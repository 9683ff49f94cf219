"""Which features and rows the scene shows. This is the part of a picture that passes over every row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import floor, log10

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.arrays import Flags, Floats, Ints
from engine.background import precompute
from engine.data.table import Table
from engine.model.design import build_design
from engine.model.families.generalised.separation import with_ridge
from engine.model.spec import ModelSpec
from engine.model.target import outcomes
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark
from engine.model.terms.season import SEASON_TITLES
from engine.scene.shading import ColourBy, shade
from engine.scene.surface import padded

Held = Mapping[int, float | str]
"""By `key_of`: the value, or the level, that a feature is held at."""

MOST_POINTS = 20_000
MOST_LEVELS = 40
"""A category with more levels cannot be an axis."""
MOST_DROPS = 300
_MOST_NUMBERS = 600_000
"""Each point carries a number for each term, and all are multiplied for every frame."""
_OUTLIERS = 200
_FURTHEST = 1000
"""A held value stays within this many times the size of its feature's values, so that its powers are finite."""


def key_of(source: Basis) -> int:
    """An input's key in project files: its column's id, and above 32 bits its form, lag and season."""
    form = 2 if isinstance(source, BlankMark) else int(bool(source.levels) and source.kind != "text")
    season = [None, *SEASON_TITLES].index(source.features[0].season)
    return source.column + ((3 * source.lag + form) << 32) + (season << 52)


def column_of(key: int) -> int:
    return key % (1 << 32)


class ShownRows:
    def __init__(
        self,
        analysis: Analysis,
        columns: Sequence[int] = (),
        colour_by: ColourBy = "none",
        most: int = MOST_POINTS,
        separated: bool = False,
    ) -> None:
        """Show the features that have these keys, as far as the model has them, else those that matter most."""
        self.analysis, self.separated = analysis, separated
        """Whether the user's model has no estimates. Nothing of the fit in `analysis` may then be shown."""
        design, table, sources = analysis.design, analysis.table, analysis.design.encoding.inputs
        self.outcomes: tuple[str, ...] = outcomes(table, analysis.spec) if analysis.spec.family == "logistic" else ()
        self.keys = [key_of(source) for source in sources]
        self.blank_marks = {index for index, source in enumerate(sources) if isinstance(source, BlankMark)}
        """The inputs that say where a blank was filled. The picture is of rows that have the value."""
        features = (
            index for index in range(len(sources)) if index not in {design.encoding.exposure, *self.blank_marks}
        )
        self.choices = [index for index in features if len(sources[index].levels) <= MOST_LEVELS]
        asked = [index for column in columns for index in self.choices if self.keys[index] == column]
        # A category shows without an axis too, as a surface for each level. A column's lags add little to it.
        firsts = {sources[index].column: index for index in reversed(self.choices)}.values()
        ranks = {
            i: (bool(sources[i].levels), i not in firsts, -analysis.importances[sources[i].column])
            for i in self.choices
        }
        ranked = sorted(sorted(ranks, key=ranks.__getitem__)[:2], key=lambda i: (ranks[i][0], i))
        self.shown = list(dict.fromkeys(asked + ranked))[:2]
        """Indices among the model's inputs."""
        self.columns = (*(self.keys[index] for index in self.shown), analysis.target.id)
        """The keys of the inputs along the axes, and the target's id."""
        self.axis_of = {k: self.columns.index(key) for k, key in enumerate(self.keys) if key in self.columns[:-1]}
        """For those inputs, and for an exposure that is one of them too."""
        self.across = [design.inputs[index] for index in self.shown] or [np.arange(1.0, 1 + len(table))]
        typical = {index: self._typical(index) for index in range(len(sources))}
        self.typical = {index: value for index, value in typical.items() if index not in self.axis_of}
        self.spans = {index: self._span(index) for index in typical}

        self.most = min(most, _MOST_NUMBERS // len(design.encoding.terms))
        self._outliers = _OUTLIERS * most // MOST_POINTS
        known = np.isfinite(analysis.fitted)
        for index, source in enumerate(sources):
            if len(source.levels) == 1 or (source.levels and index in self.shown):
                known &= design.inputs[index] < len(source.levels)  # A new level may get a value, but has no place.
        aside, ahead = known & ~table.active & np.isfinite(design.observed), known & design.to_predict
        held_out = aside & table.held_out & ~ahead
        aside &= ~ahead
        solved = self._place_samples()
        self.beyond = self._outside_axes(aside & ~held_out, design.used | ahead | held_out | solved)
        """Excluded rows that are not drawn, because they do not set the axes' ranges."""
        aside[self.beyond] = False
        self.placeable = design.used | aside | ahead | solved
        groups = design.rows, np.flatnonzero(aside), np.flatnonzero(solved), np.flatnonzero(ahead)
        self.total = sum(map(len, groups))
        parts = [
            self._choose(groups[0], self.most, design.observed),
            self._choose(groups[1], self.most // 4, design.observed),
            groups[2][:MOST_DROPS],
            self._choose(groups[3], MOST_DROPS, analysis.fitted),
        ]
        self.rows = np.concatenate(parts)
        """Table positions: of fitted rows, then of excluded and held-out ones, of solved ones, and of `forecasts`."""
        self.fitted_count, self.solved_count, self.forecasts = len(parts[0]), len(parts[2]), parts[3]
        self.held_out_count = int(held_out[self.rows].sum())
        self.framed = (design.used | ahead | held_out | solved)[self.rows]
        """Which of `rows` set the axes' ranges."""
        self.matrix = design.matrix(design.block(self.rows))
        self.shading = shade(analysis, colour_by, self.rows)
        precompute(analysis, "inference")  # The bands ask for it in the window's thread.
        fitted = (values[parts[0]] for values in design.inputs)
        self.whole = [bool((values == np.rint(values)).all()) for values in fitted]
        self.starts = {
            index: float(np.clip(snapped(value, self.spans[index], self.whole[index]), *self.spans[index]))
            for index, value in typical.items()
        }
        """The typical values as a person would write them: where a what-if begins."""

    def resolved(self, held: Held) -> dict[int, float]:
        """By input, and usable: a level may have gone, and a logarithm needs a positive value."""
        values = {}
        for index, source in enumerate(self.analysis.design.encoding.inputs):
            value = held.get(self.keys[index])
            if isinstance(value, str) and value in source.levels:
                values[index] = float(source.levels.index(value))
            elif isinstance(value, float) and not source.levels and (value > 0 or not source.positive_only):
                limit = _FURTHEST * (max(map(abs, self.spans[index])) or 1.0)
                values[index] = min(max(value, -limit), limit)
        return values

    def by_importance(self, indices: Iterable[int]) -> list[int]:
        sources = self.analysis.design.encoding.inputs
        shares = self.analysis.importances
        return sorted(indices, key=lambda index: (index in self.blank_marks, -shares.get(sources[index].column, 0.0)))

    def jitter(self, rows: Ints, axis: int) -> Floats:
        """From −1 to 1, and always the same for a row."""
        return _id_hash(self.analysis.table.row_ids[rows] + ((1 + axis) << 30)) / 2.0**31 - 1

    def _place_samples(self) -> Flags:
        """A calibration's samples stand at their answers, unless those are so far out as to squeeze the standards."""
        if not (self.shown and self.analysis.solved):
            return np.zeros(len(self.analysis.table), bool)
        answers, (low, high) = self.analysis.solved["solved"], self.spans[self.shown[0]]
        near: Flags = np.abs(answers - (low + high) / 2) <= 2 * (high - low)
        self.across = [np.where(near, answers, self.across[0])]
        return near

    def _outside_axes(self, aside: Flags, framed: Flags) -> Ints:
        rows = np.flatnonzero(aside)
        beyond, sources = np.zeros(len(rows), bool), self.analysis.design.encoding.inputs
        for place, values in enumerate(self.across if len(rows) else ()):
            if not (self.shown and sources[self.shown[place]].levels):
                low, high = padded(values[framed].min(), values[framed].max())
                beyond |= (values[rows] < low) | (values[rows] > high)
        return rows[beyond]

    def _typical(self, index: int) -> float:
        """A feature's mean, or a category's commonest level."""
        design = self.analysis.design
        source = design.encoding.inputs[index]
        if index in self.blank_marks:
            return 0.0
        if source.levels:
            return float(np.bincount(design.inputs[index][design.used].astype(np.int64)).argmax())
        if source.linear_scale and (term := design.encoding.plain_terms.get(index)) is not None:
            return float(source.unscaled(self.analysis.fit.moments.means[term]))
        weights = design.weights_at(design.used)
        return float(np.average(design.inputs[index][design.used], weights=weights))

    def _span(self, index: int) -> tuple[float, float]:
        design = self.analysis.design
        source = design.encoding.inputs[index]
        if source.levels:
            return 0, len(source.levels) - 1
        if (term := design.encoding.plain_terms.get(index)) is None or not source.linear_scale:
            values = design.inputs[index][design.used]
        else:  # This saves a pass over the rows.
            values = source.unscaled(np.array([side[term] for side in design.extremes]))
        return float(values.min()), float(values.max())

    def _choose(self, rows: Ints, most: int, heights: Floats) -> Ints:
        """These rows or, of too many, those with the extremes, the largest residuals and the lowest id hashes.

        Hashing the row's id keeps the sample the same after an edit. The rows are sorted by hash, which makes
        any leading part a fair sample too.
        """
        ids = self.analysis.table.row_ids
        if len(rows) <= most:
            return rows[np.argsort(_id_hash(ids[rows]))] if len(rows) > MOST_DROPS else rows
        these = slice(None) if len(rows) == len(ids) else rows
        hashes, errors = _id_hash(ids[these]), np.abs(self.analysis.residuals[these])
        parts = (values[these] for values in (*self.across, heights))
        ends = [end for part in parts for end in (part.argmin(), part.argmax())]
        largest = np.flatnonzero(errors > np.partition(errors, -self._outliers - 1)[-self._outliers - 1])
        hashes[largest] = hashes[ends] = 0
        chosen = np.flatnonzero(hashes <= np.partition(hashes, most - 1)[most - 1])
        return rows[chosen[np.argsort(_id_hash(ids[rows[chosen]]))[:most]]]


def separated_rows(table: Table, spec: ModelSpec, columns: Sequence[int]) -> ShownRows:
    """Of a yes/no or count model that has no estimates, and so no forecasts. A ridge fit chooses the axes."""
    design = build_design(table, spec)
    known = replace(table, excluded=table.excluded | design.to_predict)
    return ShownRows(analyse(known, with_ridge(spec, len(design.rows))), columns, separated=True)


def snapped(value: float, span: tuple[float, float], whole: bool, positive: bool = False) -> float:
    """To as many digits as the range makes worth form. A `positive` value keeps some however small it is."""
    size = min(span[1] - span[0], value) if positive else span[1] - span[0]
    if not size > 0:
        return value
    decimals = 2 - floor(log10(size))
    return round(value, 0 if whole and (value >= 1 or not positive) else decimals) + 0.0


def _id_hash(ids: Ints) -> np.typing.NDArray[np.uint32]:
    """A one-to-one integer hash, so that the sample does not alias with periodic data."""
    mixed = ids.astype(np.uint32)
    for multiplier in (0x9E3779B1, 0x85EBCA6B):
        mixed *= np.uint32(multiplier)
        mixed ^= mixed >> np.uint32(15)
    return mixed
