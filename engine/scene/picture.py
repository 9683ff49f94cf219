"""A model as a picture: the target over one or two features, in a box that runs from −1 to 1 each way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.encoding import Encoding
from engine.progress import checkpoint
from engine.scene.shading import MOST_COLOURS, Shading, format_value
from engine.scene.shown_rows import MOST_DROPS, Held, ShownRows, snapped
from engine.scene.surface import Axis, build_mesh, padded
from engine.text.translation import _

Window = tuple[float, float, float]
"""The part of a flat plot that is shown: its magnification, and its middle in the whole plot's box."""

WHOLE: Window = (1.0, 0.0, 0.0)
_FAR = 1e200


@dataclass(frozen=True, eq=False)
class RowPoints:
    """Rows as points. A point's height above a surface is its residual from that surface's model."""

    rows: Ints
    xy: Floats
    axis: Axis
    base: Floats
    shifts: Floats | None
    """For each term, its value with the other features held less its value in the row. None if nothing is held."""

    def at(self, coefficients: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            heights = self.base if self.shifts is None else self.base + coefficients @ self.shifts
        return np.column_stack([self.xy, _in_box(self.axis, heights)])


class Picture:
    """The shown features vary along the axes. A `split` category has a surface for each level; the rest is `held`."""

    def __init__(
        self,
        sample: ShownRows,
        held: Held | None = None,
        window: Window = WHOLE,
        like: Picture | None = None,
        marked: bool = False,
    ) -> None:
        """With `like`, the axes keep that picture's ranges. If `marked`, the held values are a what-if point."""
        self.sample, self.analysis, self.shown = sample, sample.analysis, sample.shown
        self._encoding = self.analysis.design.encoding
        self.flat = len(sample.across) == 1
        """Whether there is only one axis besides the target's. Then y is 0 throughout."""
        asked = sample.resolved(held or {})
        self._what_if = sample.starts | asked if marked else None
        self.split = next((index for index in sample.typical if self.can_split(index) and index not in asked), None)
        within = {index: float(np.clip(value, *sample.spans[index])) for index, value in asked.items()}
        values = self._what_if or sample.typical | within  # Only a what-if point may lie beyond the data.
        self.held = {index: values[index] for index in sample.typical if index != self.split}
        self.levels = () if self.split is None else self._encoding.inputs[self.split].levels
        like = like if like and like.sample.columns == sample.columns else None

        def framed(axis: Axis, k: int) -> Axis:
            if like:
                return replace(axis, low=like.axes[k].low, high=like.axes[k].high)
            return _magnified(axis, window[0], window[1] if k == 0 else window[2]) if self.flat else axis

        ground = [framed(self._floor_axis(k), k) for k in range(len(sample.across))]
        self._build_mesh(ground)
        base, shifts = self._heights(sample.rows)
        self.axes = (*ground, framed(self._target_axis(base, shifts), -1))
        self.points = RowPoints(sample.rows, self._xy(sample.rows), self.axes[-1], base, shifts)
        self._drop_matrix = self._terms_of(sample.rows[: min(sample.fitted_count, MOST_DROPS)])

    def can_split(self, index: int) -> bool:
        return 1 < len(self._encoding.inputs[index].levels) <= MOST_COLOURS

    def held_at(self, index: int) -> str:
        """A held input's level, or its value to as many digits as its range makes worth reading."""
        source, value, span = self._encoding.inputs[index], self.held[index], self.sample.spans[index]
        if source.levels:
            return source.levels[int(value)]
        return format_value(snapped(value, span, whole=False), source.kind, 12)

    @cached_property
    def shading(self) -> Shading | None:
        """As asked for, or else by the level whose surface a point belongs to."""
        if self.sample.shading or self.split is None:
            return self.sample.shading
        levels = self.analysis.design.inputs[self.split][self.sample.rows]
        return Shading(self._encoding.inputs[self.split].name, "levels", levels, self.levels)

    def marks(self, rows: Ints) -> RowPoints:
        """The points of ascending rows: of too many, those in the sample and an even share of the rest."""
        sample = self.sample
        if len(rows) > sample.most:
            drawn = sample.rows[rows.take(rows.searchsorted(sample.rows), mode="clip") == sample.rows]
            rows = np.append(drawn, rows[:: len(rows) // max(1, sample.most - len(drawn)) + 1])
        rows = rows[sample.placeable[rows]]
        return RowPoints(rows, self._xy(rows), self.axes[-1], *self._heights(rows))

    def rows_where(self, coefficients: Floats, test: Callable[[Floats], Flags]) -> Ints:
        """Of all the rows, drawn or not, those whose places pass the test."""
        rows, found = np.flatnonzero(self.sample.placeable), []
        for start in range(0, len(rows), self.sample.most):
            checkpoint(start / len(rows))
            marks = self.marks(rows[start : start + self.sample.most])
            found.append(marks.rows[test(marks.at(coefficients))])
        return np.concatenate(found)

    def surfaces(self, coefficients: Floats) -> Floats:
        """The mesh's vertices, for each level or just once. They may lie far outside the box, but are finite."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._vertices(coefficients @ self._matrix)

    @cached_property
    def exact(self) -> Floats:
        return self.surfaces(self.analysis.fit.coefficients)

    @cached_property
    def marker(self) -> Floats:
        """The what-if point on the exact surface, then its foot on the floor. Empty if there is none."""
        if not self._what_if:
            return np.empty((0, 3))
        ground = (np.array([self._what_if[index]]) for index in self.shown)
        x, *y = [axis.to_box(value)[0] for axis, value in zip(self.axes, ground, strict=False)] or [0.0]
        return np.array([[x, *(y or [0.0]), z] for z in (*_in_box(self.axes[-1], self._what_if_height), -1)])

    @cached_property
    def _what_if_height(self) -> Floats:
        if not self._what_if:
            return np.empty(0)
        inputs = [np.array([value]) for value in self._what_if.values()]
        return self._encoding.predict(self.analysis.fit.coefficients, inputs, 1)

    @cached_property
    def excluded_beyond_axes(self) -> int:
        heights = self.points.at(self.analysis.fit.coefficients)[~self.sample.framed, 2]
        return len(self.sample.beyond) + int((np.abs(heights) > 1).sum())

    def has_band(self, prediction: bool) -> bool:
        return not (self.analysis.inference.undefined or (prediction and self.analysis.design.weights is not None))

    def band(self, prediction: bool) -> tuple[Floats, Floats] | None:
        """The lower and upper limits about `exact`: for the mean, or for one new row. None where there are none."""
        inference, fit = self.analysis.inference, self.analysis.fit
        if not self.has_band(prediction):
            return None
        margins = inference.critical_t * np.hypot(self._errors, prediction * fit.residual_se)
        middle = fit.coefficients @ self._matrix
        return self._vertices(middle - margins), self._vertices(middle + margins)

    @cached_property
    def intervals(self) -> Floats:
        """Both ends of each forecast's prediction interval."""
        count = len(margins := self._margins())
        ends = np.repeat(self.points.at(self.analysis.fit.coefficients)[len(self.sample.rows) - count :], 2, axis=0)
        ends[:, 2] += np.outer(margins, (-2, 2)).ravel() / (self.axes[-1].high - self.axes[-1].low)
        return ends[np.isfinite(ends[:, 2])]

    def drops(self, places: Floats, coefficients: Floats | None) -> Floats:
        """Both ends of a line from each of the first points to this model's surface, or else to the floor."""
        ends = np.repeat(places[: self._drop_matrix.shape[1]], 2, axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            ends[1::2, 2] = -1 if coefficients is None else _in_box(self.axes[-1], coefficients @ self._drop_matrix)
        return ends

    def terms_over(self, xy: Floats) -> Floats:
        """The terms' values on the first surface above these places of the floor."""
        across = [axis.from_box(part) for axis, part in zip(self.axes[:-1], xy.T, strict=False)]
        across = [np.rint(values) if axis.levels else values for axis, values in zip(self.axes, across, strict=False)]
        return self._terms_at(across, np.zeros(1))

    @cached_property
    def _errors(self) -> Floats:
        return self.analysis.inference.errors_at(self.analysis.fit.factorisation.orthonormal(self._matrix))

    def _build_mesh(self, ground: list[Axis]) -> None:
        positive = [self._encoding.inputs[index].positive_only for index in self.shown] or [False]
        starts = [
            0.9 * values[self.sample.rows].min() if only_positive else -np.inf
            for only_positive, values in zip(positive, self.sample.across, strict=True)
        ]
        self.mesh, nodes = build_mesh(ground, starts, 201 if self.flat else 25)
        count = max(1, len(self.levels))
        levels = np.repeat(np.arange(count, dtype=float), len(self.mesh.xy))
        self._matrix = self._terms_at([np.tile(values, count) for values in nodes], levels)

    def _vertices(self, heights: Floats) -> Floats:
        vertices = np.empty((max(1, len(self.levels)), len(self.mesh.xy), 3))
        vertices[..., :2], vertices[..., 2] = self.mesh.xy, _in_box(self.axes[-1], heights).reshape(len(vertices), -1)
        return vertices

    def _terms_at(self, across: Sequence[Floats], levels: Floats) -> Floats:
        held, resting, moving, encoding = self._held_terms
        values = dict(zip(self.shown, across, strict=False)) | {self.split: levels}
        terms = np.repeat(resting, len(across[0]), axis=1)
        if moving:
            terms[moving] = encoding.matrix([values.get(k, value) for k, value in enumerate(held)], len(across[0]))
        return terms

    @cached_property
    def _held_terms(self) -> tuple[list[Floats], Floats, list[int], Encoding]:
        """The held inputs and the terms there; then the few terms that vary over the picture, and their encoding."""
        encoding = self._encoding
        held = [np.array([self.held.get(index, 1.0)]) for index in range(len(encoding.inputs))]
        moving = [k for k, term in enumerate(encoding.terms) if any(f.input not in self.held for f in term.factors)]
        return held, encoding.matrix(held, 1), moving, replace(encoding, terms=tuple(encoding.terms[k] for k in moving))

    def _terms_of(self, rows: Ints) -> Floats:
        levels = np.zeros(1) if self.split is None else self.analysis.design.inputs[self.split][rows]
        return self._terms_at([values[rows] for values in self.sample.across], levels)

    def _xy(self, rows: Ints) -> Floats:
        x, *y = (axis.to_box(values[rows]) for axis, values in zip(self.axes, self.sample.across, strict=False))
        return np.column_stack([x, *(y or [0 * x])])

    def _heights(self, rows: Ints) -> tuple[Floats, Floats | None]:
        """`base` and `shifts` for marks. A forecast is the exact model's, so it stays on the exact surface."""
        analysis, design = self.analysis, self.analysis.design
        ahead = design.to_predict[rows]
        base = np.where(ahead, analysis.fitted[rows], design.target[rows])
        if not self.held:
            return base, None
        shifts = self._terms_of(rows) - (
            self.sample.matrix if rows is self.sample.rows else design.matrix(design.block(rows))
        )
        base[ahead] += analysis.fit.coefficients @ shifts[:, ahead]
        shifts[:, ahead] = 0
        return base, shifts

    def _margins(self) -> Floats:
        if not len(self.sample.forecasts):
            return np.empty(0)
        forecasts = self.analysis.forecasts
        return (forecasts.high - forecasts.values)[np.searchsorted(forecasts.rows, self.sample.forecasts)]

    def _floor_axis(self, k: int) -> Axis:
        values = self.sample.across[k][self.sample.rows[self.sample.framed]]
        if not self.shown:
            return Axis(_("row"), *padded(values.min(), values.max()), whole=True)
        source = self._encoding.inputs[self.shown[k]]
        if source.kind == "text":
            return Axis(source.name, -0.5, len(source.levels) - 0.5, "text", source.levels)
        whole = bool((values == np.rint(values)).all())
        values = np.append(values, self._what_if[self.shown[k]] if self._what_if else [])
        return Axis(source.name, *padded(values.min(), values.max()), source.kind, whole=whole)

    def _target_axis(self, base: Floats, shifts: Floats | None) -> Axis:
        """Room for the points all through descent; then for the exact surface, intervals and zero, if they are near."""
        exact, margins = self.analysis.fit.coefficients, np.nan_to_num(self._margins())
        heights = base if shifts is None else base + exact @ shifts
        ahead = heights[len(heights) - len(margins) :]
        wanted = np.concatenate([exact @ self._matrix, ahead - margins, ahead + margins])
        framed = np.append(base[self.sample.framed], heights[self.sample.framed])
        low, high = framed.min(), framed.max()
        for height in self._what_if_height[np.abs(self._what_if_height) < _FAR]:
            low, high = min(low, height), max(high, height)
        reach = 0.3 * (high - low)
        low, high = np.clip(wanted.min(), low - reach, low), np.clip(wanted.max(), high, high + reach)
        if low - reach / 2 < 0 < high + reach / 2:
            low, high = min(low, 0), max(high, 0)
        return Axis(self.analysis.target.name, *padded(low, high), self.analysis.target.kind)


def _in_box(axis: Axis, heights: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.fmax(np.fmin(axis.to_box(heights), _FAR), -_FAR)


def _magnified(axis: Axis, zoom: float, middle: float) -> Axis:
    low, high = axis.from_box(middle + np.array([-1, 1]) / zoom).tolist()
    resolvable = high - low > 1e-14 * max(abs(low), abs(high))
    return replace(axis, low=low, high=high) if zoom > 1 and resolvable else axis
