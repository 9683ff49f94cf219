"""A model as a picture: the target over one or two features, in a box that runs from −1 to 1 each way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.encoding import Encoding
from engine.model.prediction.forecasts import mean_limits, prediction_limits
from engine.progress import checkpoint
from engine.scene.points import Heights, RowPoints, kept_by
from engine.scene.shading import MOST_COLOURS, Shading, format_value
from engine.scene.shown_rows import MOST_DROPS, Held, ShownRows, snapped
from engine.scene.surface import FAR, Axis, Mesh, build_mesh, padded
from engine.text.translation import _

Window = tuple[float, float, float]
"""The part of a flat plot that is shown: its magnification, and its middle in the whole plot's box."""

Terms = tuple[Floats, Floats | float]
"""At some places: the terms' values, a column for each place, and the exposure's part of η."""

WHOLE: Window = (1.0, 0.0, 0.0)
_MOST_TERMS_FOR_FINE_MESH = 100
_JITTER = 0.3
"""How far a yes/no point may stand from the middle of its level."""


class Picture:
    """The shown features vary along the axes. A `split` category has a surface for each level; the rest is `held`."""

    def __init__(
        self,
        sample: ShownRows,
        held: Held | None = None,
        window: Window = WHOLE,
        like: Picture | None = None,
        marked: bool = False,
        ranges: Mapping[int, tuple[float, float]] | None = None,
        spans: Mapping[int, tuple[float, float]] | None = None,
    ) -> None:
        """The axes keep the ranges of `like`, or `ranges` by column. If `marked`, the held values are a what-if.

        `spans` are ranges that the axes must hold as well as the data.
        """
        self.sample, self.analysis, self.shown = sample, sample.analysis, sample.shown
        self._encoding = self.analysis.design.encoding
        self._mean, self.kept = self.analysis.fit.family.mean, kept_by(self.analysis.spec)
        self.yes_or_no = self.kept == "outcome"
        self.flat = len(sample.across) == 1
        """Whether there is only one axis besides the target's. Then y is 0 throughout."""
        asked = sample.resolved(held or {})
        self._what_if = sample.starts | asked if marked else None
        self.split = next((index for index in sample.typical if self.can_split(index) and index not in asked), None)
        within = {index: float(np.clip(value, *sample.spans[index])) for index, value in asked.items()}
        values = self._what_if or sample.typical | within  # Only a what-if point may lie beyond the data.
        self.held = {index: values[index] for index in sample.typical if index != self.split}
        self.levels = () if self.split is None else self._encoding.inputs[self.split].level_labels
        like = like if like and like.sample.columns == sample.columns else None

        def framed(axis: Axis, k: int) -> Axis:
            if like:
                return replace(axis, low=like.axes[k].low, high=like.axes[k].high)
            if ranges and (ends := ranges.get(sample.columns[k])):
                axis = replace(axis, low=ends[0], high=ends[1], whole=False)
            elif spans and (k < 0 or self.shown) and not axis.levels and (span := spans.get(sample.columns[k])):
                low, high = padded(*span)
                axis = replace(axis, low=min(axis.low, low), high=max(axis.high, high))
            return _magnified(axis, window[0], window[1] if k == 0 else window[2]) if self.flat else axis

        floor = [framed(self._floor_axis(k), k) for k in range(len(sample.across))]
        self._build_mesh(floor)
        heights = self._heights(sample.rows)
        self.axes = (*floor, framed(self._target_axis(heights), -1))
        self.points = RowPoints(sample.rows, self._xy(sample.rows), self.axes[-1], heights)
        dropped = sample.rows[: min(sample.fitted_count, MOST_DROPS)]
        self._beneath = self._terms_of(dropped)
        if self.yes_or_no:  # Its points do not move, so a residual ends at the row's own probability.
            self._beneath = sample.matrix[:, : len(dropped)], 0.0

    def can_split(self, index: int) -> bool:
        """For yes or no, the points' colours are taken by the outcomes."""
        few = 1 < len(self._encoding.inputs[index].levels) <= MOST_COLOURS
        return few and index not in self.sample.blank_marks and not self.yes_or_no

    def held_at(self, index: int) -> str:
        """A held input's level, or its value to as many digits as its range makes worth reading."""
        source, value, span = self._encoding.inputs[index], self.held[index], self.sample.spans[index]
        if source.levels:
            return source.level_labels[int(value)]
        return format_value(snapped(value, span, whole=False), source.kind, 12)

    @cached_property
    def shading(self) -> Shading | None:
        """As asked for, or else by the outcome, or by the level whose surface a point belongs to."""
        if self.yes_or_no and not self.sample.shading:
            values = self.analysis.design.observed[self.sample.rows]
            return Shading(self.analysis.target.name, "outcomes", values, self.sample.outcomes)
        if self.sample.shading or self.split is None:
            return self.sample.shading
        levels = self.analysis.design.inputs[self.split][self.sample.rows]
        return Shading(self._encoding.inputs[self.split].label, "levels", levels, self.levels)

    def points_of(self, rows: Ints) -> RowPoints:
        """The points of ascending rows: of too many, those in the sample and an even share of the rest."""
        sample = self.sample
        if len(rows) > sample.most:
            drawn = sample.rows[rows.take(rows.searchsorted(sample.rows), mode="clip") == sample.rows]
            rows = np.append(drawn, rows[:: len(rows) // max(1, sample.most - len(drawn)) + 1])
        rows = rows[sample.placeable[rows]]
        return RowPoints(rows, self._xy(rows), self.axes[-1], self._heights(rows))

    def rows_where(self, coefficients: Floats, test: Callable[[Floats], Flags]) -> Ints:
        """Of all the rows, drawn or not, those whose places pass the test."""
        rows, found = np.flatnonzero(self.sample.placeable), []
        for start in range(0, len(rows), self.sample.most):
            checkpoint(start / len(rows))
            points = self.points_of(rows[start : start + self.sample.most])
            found.append(points.rows[test(points.at(coefficients))])
        return np.concatenate(found)

    def predictor(self, coefficients: Floats) -> Floats:
        """η at the mesh's places, one level after another."""
        return predictor_at(coefficients, self._over_mesh)

    def surfaces(self, coefficients: Floats) -> Floats:
        """The mesh's vertices, for each level or just once. They may lie far outside the box, but are finite."""
        return self._vertices(self._mean(self.predictor(coefficients)))

    @cached_property
    def exact(self) -> Floats:
        return self.surfaces(self.analysis.fit.coefficients)

    @cached_property
    def marker(self) -> Floats:
        """The what-if point on the exact surface, then its foot on the floor. Empty if there is none."""
        if not self._what_if:
            return np.empty((0, 3))
        floor = (np.array([self._what_if[index]]) for index in self.shown)
        x, *y = [axis.to_box(value)[0] for axis, value in zip(self.axes, floor, strict=False)] or [0.0]
        return np.array([[x, *(y or [0.0]), z] for z in (*self.axes[-1].to_finite_box(self._what_if_height), -1)])

    @cached_property
    def _what_if_height(self) -> Floats:
        if not self._what_if:
            return np.empty(0)
        inputs = [np.array([value]) for value in self._what_if.values()]
        return self._mean(self._encoding.predict(self.analysis.fit.coefficients, inputs, 1))

    @cached_property
    def excluded_beyond_axes(self) -> int:
        heights = self.points.at(self.analysis.fit.coefficients)[~self.sample.framed, 2]
        return len(self.sample.beyond) + int((np.abs(heights) > 1).sum())

    def has_band(self, prediction: bool) -> bool:
        has_row_limits = self.analysis.design.weights is None and not self.yes_or_no
        return not self.analysis.inference.undefined and (has_row_limits or not prediction)

    def band(self, prediction: bool) -> tuple[Floats, Floats] | None:
        """The lower and upper limits about `exact`: for the mean, or for one new row. None where there are none."""
        if not self.has_band(prediction):
            return None
        limits, eta = prediction_limits if prediction else mean_limits, self.predictor(self.analysis.fit.coefficients)
        with np.errstate(over="ignore", invalid="ignore"):
            low, high = limits(self.analysis.inference, eta, self._errors)
        return self._vertices(low), self._vertices(high)

    @cached_property
    def intervals(self) -> Floats:
        """Both ends of each forecast's interval."""
        heights = self._interval_ends(self.points.heights).T.ravel()
        xy = np.repeat(self.points.xy[len(self.sample.rows) - len(self.sample.forecasts) :], 2, axis=0)
        return np.column_stack([xy, self.axes[-1].to_finite_box(heights)])[~np.isnan(heights)]

    def drops(self, places: Floats, coefficients: Floats | None) -> Floats:
        """Both ends of a line from each of the first points to this model's value, or else to the floor."""
        ends = np.repeat(places[: self._beneath[0].shape[1]], 2, axis=0)
        ends[1::2, 2] = -1 if coefficients is None else self.height_of(coefficients, self._beneath)
        return ends

    def height_of(self, coefficients: Floats, terms: Terms) -> Floats:
        """In the box."""
        return self.axes[-1].to_finite_box(self._mean(predictor_at(coefficients, terms)))

    def terms_over(self, xy: Floats) -> Terms:
        """On the first surface above these places of the floor."""
        across = [axis.from_box(part) for axis, part in zip(self.axes[:-1], xy.T, strict=False)]
        across = [np.rint(values) if axis.levels else values for axis, values in zip(self.axes, across, strict=False)]
        return self._terms_at(across, np.zeros(1))

    @cached_property
    def _errors(self) -> Floats:
        return self.analysis.inference.errors_at(self.analysis.fit.factorisation.orthonormal(self._over_mesh[0]))

    def _build_mesh(self, floor: list[Axis]) -> None:
        sources = [(self._encoding.inputs[index], place) for index, place in self.sample.axis_of.items()]
        positive = [any(source.positive_only for source, place in sources if place == k) for k in range(len(floor))]
        starts = [
            0.9 * values[self.sample.rows].min() if only_positive else -np.inf
            for only_positive, values in zip(positive, self.sample.across, strict=True)
        ]
        bends = self.kept != "difference" or any(each.spline for source, _place in sources for each in source.features)
        fine = bends and len(self._encoding.terms) <= _MOST_TERMS_FOR_FINE_MESH
        self._floor = floor, starts
        self.mesh, self._over_mesh = self.mesh_of(201 if self.flat else 49 if fine and not self.levels else 25)

    def mesh_of(self, lines: int) -> tuple[Mesh, Terms]:
        """With so many grid lines each way, and the terms at its places, one level after another."""
        (mesh, nodes), count = build_mesh(*self._floor, lines), max(1, len(self.levels))
        levels = np.repeat(np.arange(count, dtype=float), len(mesh.xy))
        return mesh, self._terms_at([np.tile(values, count) for values in nodes], levels)

    def _vertices(self, heights: Floats) -> Floats:
        vertices = np.empty((max(1, len(self.levels)), len(self.mesh.xy), 3))
        vertices[..., :2] = self.mesh.xy
        vertices[..., 2] = self.axes[-1].to_finite_box(heights).reshape(len(vertices), -1)
        return vertices

    def _terms_at(self, across: Sequence[Floats], levels: Floats) -> Terms:
        held, resting, moving, encoding = self._held_terms
        values = {index: across[place] for index, place in self.sample.axis_of.items()} | {self.split: levels}
        inputs = [values.get(k, value) for k, value in enumerate(held)]
        terms = np.repeat(resting, len(across[0]), axis=1)
        if moving:
            terms[moving] = encoding.matrix(inputs, len(across[0]))
        return terms, encoding.offset(inputs)

    @cached_property
    def _held_terms(self) -> tuple[list[Floats], Floats, list[int], Encoding]:
        """The held inputs and the terms there; then the few terms that vary over the picture, and their encoding."""
        encoding = self._encoding
        held = [np.array([self.held.get(index, 1.0)]) for index in range(len(encoding.inputs))]
        moving = [k for k, term in enumerate(encoding.terms) if any(f.input not in self.held for f in term.factors)]
        return held, encoding.matrix(held, 1), moving, replace(encoding, terms=tuple(encoding.terms[k] for k in moving))

    def _terms_of(self, rows: Ints) -> Terms:
        levels = np.zeros(1) if self.split is None else self.analysis.design.inputs[self.split][rows]
        return self._terms_at([values[rows] for values in self.sample.across], levels)

    def _xy(self, rows: Ints) -> Floats:
        across = [values[rows] for values in self.sample.across]
        for k in range(len(across)) if self.yes_or_no else ():
            if self.axes[k].levels:  # All of a level's points would hide behind two.
                across[k] = across[k] + _JITTER * self.sample.jitter(rows, k)
        x, *y = (axis.to_box(values) for axis, values in zip(self.axes, across, strict=False))
        return np.column_stack([x, *(y or [0 * x])])

    def _heights(self, rows: Ints) -> Heights:
        """A forecast is the exact model's, so it is moved by the exact coefficients."""
        analysis, design = self.analysis, self.analysis.design
        ahead = design.to_predict[rows]
        values = np.where(ahead, analysis.fitted[rows], design.observed[rows])
        if not self.held or self.yes_or_no or self.sample.separated:
            return Heights(values, self.kept)
        block, (terms, offset) = design.block(rows), self._terms_of(rows)
        shifts = terms - (self.sample.matrix if rows is self.sample.rows else design.matrix(block))
        fixed = np.zeros(len(rows)) + offset - self._encoding.offset(block.inputs)
        fixed[ahead] += analysis.fit.coefficients @ shifts[:, ahead]
        shifts[:, ahead] = 0
        return Heights(values, self.kept, shifts, fixed)

    def _interval_ends(self, heights: Heights) -> Floats:
        """A row of the sample's forecasts' lower limits and one of the upper, moved as their points are."""
        if not len(self.sample.forecasts):
            return np.empty((2, 0))
        forecasts, first = self.analysis.forecasts, len(self.sample.rows) - len(self.sample.forecasts)
        limits, places = forecasts.limits, forecasts.places_of(self.sample.forecasts)
        ends = np.zeros((2, len(self.sample.rows)))
        ends[:, first:] = [limits[("mean_" if self.yes_or_no else "") + end][places] for end in ("low", "high")]
        return heights.at(self.analysis.fit.coefficients, ends)[:, first:]

    def _floor_axis(self, k: int) -> Axis:
        values = self.sample.across[k][self.sample.rows[self.sample.framed]]
        if not self.shown:
            return Axis(_("row"), *padded(values.min(), values.max()), whole=True)
        source = self._encoding.inputs[self.shown[k]]
        if source.levels:
            return Axis(source.name, -0.5, len(source.levels) - 0.5, "text", source.level_labels)
        whole = bool((values == np.rint(values)).all())
        values = np.append(values, self._what_if[self.shown[k]] if self._what_if else [])
        return Axis(source.name, *padded(values.min(), values.max()), source.kind, whole=whole)

    def _target_axis(self, heights: Heights) -> Axis:
        """Room for the points all through descent; then for the exact surface, intervals and zero, if they are near."""
        target, exact = self.analysis.target, self.analysis.fit.coefficients
        if self.yes_or_no:
            return Axis(f"P({target.name} = {self.sample.outcomes[1]})", *padded(0, 1))
        wanted = np.append(self._mean(self.predictor(exact)), self._interval_ends(heights))
        framed = np.array([heights.at(each)[self.sample.framed] for each in (0 * exact, exact)]).clip(-FAR, FAR)
        low, high = framed.min(), framed.max()
        for height in self._what_if_height[np.abs(self._what_if_height) < FAR]:
            low, high = min(low, height), max(high, height)
        reach = 0.3 * (high - low)
        low, high = np.clip(np.nanmin(wanted), low - reach, low), np.clip(np.nanmax(wanted), high, high + reach)
        if low - reach / 2 < 0 < high + reach / 2:
            low, high = min(low, 0), max(high, 0)
        return Axis(target.name, *padded(low, high), target.kind)


def predictor_at(coefficients: Floats, terms: Terms) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return coefficients @ terms[0] + terms[1]


def _magnified(axis: Axis, zoom: float, middle: float) -> Axis:
    low, high = axis.from_box(middle + np.array([-1, 1]) / zoom).tolist()
    resolvable = high - low > 1e-14 * max(abs(low), abs(high))
    return replace(axis, low=low, high=high) if zoom > 1 and resolvable else axis
