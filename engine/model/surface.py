"""A model as a picture: the target over one or two features, in a box that runs from −1 to 1 each way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis import Analysis
from engine.arrays import Flags, Floats, Ints
from engine.data.column import Kind
from engine.language import _
from engine.model.encoding import Factor
from engine.ticks import Ticks, date_ticks, number_ticks

MOST_POINTS = 20_000
MOST_DROPS = 300
MOST_LEVELS = 40
"""A category with more levels cannot be an axis."""
_OUTLIERS = 200
_MARGIN = 0.05
_STRIP = 0.35
"""Half the width of a level's piece of the surface."""
_FAR = 1e200


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    whole: bool = False

    def to_box(self, values: Floats) -> Floats:
        return (values - self.low) / (self.high - self.low) * 2 - 1

    def from_box(self, places: Floats) -> Floats:
        return self.low + (places + 1) / 2 * (self.high - self.low)

    def ticks(self, most: int) -> Ticks:
        if self.levels:
            return Ticks(tuple(range(len(self.levels))), self.levels)
        if self.kind == "date":
            return date_ticks(self.low, self.high, most)
        return number_ticks(self.low, self.high, most, self.whole)


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface's plan, as places in the box's floor and the ways they are joined."""

    plan: Floats
    triangles: Ints
    outline: Ints
    """Pairs of places. Over one feature this is the whole curve."""


class Picture:
    """The features at the indices `shown` vary; the others stay at their values in `held`.

    A point stands its exact residual above the exact surface. With nothing held, that is the target as observed.
    """

    def __init__(self, analysis: Analysis, columns: Sequence[int] = ()) -> None:
        """Show the features that have these column ids, as far as the model has them."""
        self.analysis = analysis
        design = analysis.design
        self._encoding, sources = design.encoding, design.encoding.inputs
        self.choices = [index for index, source in enumerate(sources) if len(source.levels) <= MOST_LEVELS]
        asked = [index for column in columns for index in self.choices if sources[index].column == column]
        fitted = self._encoding.columns_of(analysis.fit.free.tolist())
        ranked = sorted(self.choices, key=lambda i: (sources[i].name not in fitted, sources[i].kind == "text"))
        self.shown = list(dict.fromkeys(asked + ranked))[:2]
        self.held = {index: self._typical(index) for index in range(len(sources)) if index not in self.shown}
        row_numbers = np.arange(1, 1 + (0 if self.shown else len(analysis.table)), dtype=np.float64)
        self._across = [design.inputs[index] for index in self.shown] or [row_numbers]
        self.rows = _sample(analysis, [*self._across, design.target])
        """The table positions of the points that are drawn."""

        floor_axes = [self._floor_axis(k) for k in range(len(self._across))]
        self.mesh, self._nodes = self._lay_mesh(floor_axes)
        self._matrix = self._terms_at(self._nodes)
        self._drop_matrix = self._terms_at([values[self.rows[:MOST_DROPS]] for values in self._across])
        self.axes = (*floor_axes, self._target_axis())
        self.points = self.place(self.rows)

    @property
    def flat(self) -> bool:
        """Whether there is only one axis besides the target's. Then y is 0 throughout."""
        return len(self._across) == 1

    def place(self, rows: Ints) -> Floats:
        """Where in the box the fitted rows at these positions are."""
        values = [*(values[rows] for values in self._across), self._heights(rows)]
        x, *y, z = (axis.to_box(part) for axis, part in zip(self.axes, values, strict=True))
        return np.column_stack([x, *(y or [0 * x]), z])

    def place_selected(self, rows: Ints) -> Floats:
        """The points of any rows that are fitted, in the sample or not, thinned evenly if they are too many."""
        used = self.analysis.design.used
        rows = rows[rows < len(used)]
        rows = rows[used[rows]]
        return self.place(rows[:: max(1, -(-len(rows) // MOST_POINTS))])

    def surface(self, coefficients: Floats) -> Floats:
        """The mesh's vertices for any coefficients. They may lie far above or below the box, but are finite."""
        return np.column_stack([self.mesh.plan, self._box_heights(coefficients, self._matrix)])

    @cached_property
    def exact(self) -> Floats:
        return self.surface(self.analysis.fit.coefficients)

    def drops(self, coefficients: Floats | None) -> Floats:
        """Both ends of a line from each of the first points to this model's surface, or else to the floor."""
        ends = np.repeat(self.points[:MOST_DROPS], 2, axis=0)
        ends[1::2, 2] = -1 if coefficients is None else self._box_heights(coefficients, self._drop_matrix).clip(-1, 1)
        return ends

    def _box_heights(self, coefficients: Floats, matrix: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.nan_to_num(self.axes[-1].to_box(coefficients @ matrix), nan=_FAR).clip(-_FAR, _FAR)

    def _inputs(self, across: Sequence[Floats]) -> list[Floats]:
        values = {index: np.array([value]) for index, value in self.held.items()}
        values |= zip(self.shown, across, strict=False)
        return [values[index] for index in range(len(values))]

    def _terms_at(self, across: Sequence[Floats]) -> Floats:
        return self._encoding.matrix(self._inputs(across), len(across[0]))

    def _heights(self, rows: Ints) -> Floats:
        if not self.held:
            return self.analysis.design.target[rows]
        terms = self._encoding.values(self._inputs([values[rows] for values in self._across]))
        parts = (coefficient * term for coefficient, term in zip(self.analysis.fit.coefficients, terms, strict=True))
        heights: Floats = self.analysis.residuals[rows] + sum(parts)
        return heights

    def _typical(self, index: int) -> float:
        """A feature's mean, or a category's commonest level."""
        design, source = self.analysis.design, self._encoding.inputs[index]
        if source.kind == "text":
            return float(np.bincount(design.inputs[index][design.used].astype(np.int64)).argmax())
        if source.log:
            weights = None if design.weights is None else design.weights[design.used]
            return float(np.average(design.inputs[index][design.used], weights=weights))
        term = [term.factors for term in self._encoding.terms].index((Factor(index),))
        return float(self.analysis.fit.summary.means[term])

    def _floor_axis(self, k: int) -> Axis:
        values = self._across[k][self.rows]
        if not self.shown:
            return Axis(_("row"), *_padded(values.min(), values.max()), whole=True)
        source = self._encoding.inputs[self.shown[k]]
        if source.kind == "text":
            return Axis(source.name, -0.5, len(source.levels) - 0.5, "text", source.levels)
        whole = bool((values == np.rint(values)).all())
        return Axis(source.name, *_padded(values.min(), values.max()), source.kind, whole=whole)

    def _target_axis(self) -> Axis:
        """Room for the points, then for the exact surface and for descent's start at zero, if they are near."""
        heights, surface = self._heights(self.rows), self.analysis.fit.coefficients @ self._matrix
        low, high = heights.min(), heights.max()
        reach = 0.3 * (high - low)
        low, high = np.clip(surface.min(), low - reach, low), np.clip(surface.max(), high, high + reach)
        if low - reach / 2 < 0 < high + reach / 2:
            low, high = min(low, 0), max(high, 0)
        target = self.analysis.target
        return Axis(target.name, *_padded(low, high), target.kind)

    def _lay_mesh(self, axes: list[Axis]) -> tuple[Mesh, list[Floats]]:
        """The mesh, and the features' values at its places."""
        values, places, joins = zip(*(self._stations(k, axis) for k, axis in enumerate(axes)), strict=True)
        if self.flat:
            starts = np.flatnonzero(joins[0])
            plan = np.column_stack([places[0], 0 * places[0]])
            return Mesh(plan, np.empty(0, np.int64), np.column_stack([starts, starts + 1]).ravel()), [values[0]]
        plan = np.column_stack([grid.ravel() for grid in np.meshgrid(*places, indexing="ij")])
        width = len(places[1])
        rims = [~(joined & np.roll(joined, 1)) for joined in joins]
        cells, along_x, along_y = (
            np.flatnonzero(np.outer(*pair))[:, None] for pair in (joins, (joins[0], rims[1]), (rims[0], joins[1]))
        )
        triangles = cells + np.array([0, 1, width, 1, width, width + 1])
        outline = np.concatenate([along_x + np.array([0, width]), along_y + np.array([0, 1])])
        nodes = [grid.ravel() for grid in np.meshgrid(*values, indexing="ij")]
        return Mesh(plan, triangles.ravel(), outline.ravel()), nodes

    def _stations(self, k: int, axis: Axis) -> tuple[Floats, Floats, Flags]:
        """Along an axis: the mesh's values, their places, and whether each is joined to the next."""
        if axis.levels:
            levels = np.repeat(np.arange(len(axis.levels), dtype=float), 2)
            first = np.arange(len(levels)) % 2 == 0
            return levels, axis.to_box(levels + np.where(first, -_STRIP, _STRIP)), first
        count = 201 if self.flat else 25
        low = axis.low
        if self.shown and self._encoding.inputs[self.shown[k]].log:
            low = max(low, 0.9 * self._across[k][self.rows].min())
        values = np.linspace(low, axis.high, count)
        return values, axis.to_box(values), np.arange(count) < count - 1


def _padded(low: float, high: float) -> tuple[float, float]:
    size = max(abs(low), abs(high))
    margin = _MARGIN * (high - low if high - low > 1e-14 * size else size or 20)
    return float(low - margin), float(high + margin)


def _sample(analysis: Analysis, columns: list[Floats]) -> Ints:
    """The fitted rows or, of too many, those with the extremes, the largest residuals and the luckiest ids.

    Luck is a hash of the row's id, so an edit leaves the sample as it was. The luckiest come first, which makes
    any leading part a fair sample too.
    """
    design, ids = analysis.design, analysis.table.row_ids
    rows = design.rows
    if len(rows) <= MOST_POINTS:
        return rows[np.argsort(_luck(ids[rows]))] if len(rows) > MOST_DROPS else rows
    fitted = slice(None) if len(rows) == len(ids) else rows
    luck, misses = _luck(ids[fitted]), np.abs(analysis.residuals[fitted])
    ends = [end for values in columns for part in [values[fitted]] for end in (part.argmin(), part.argmax())]
    largest = np.flatnonzero(misses > np.partition(misses, -_OUTLIERS - 1)[-_OUTLIERS - 1])
    luck[largest] = luck[ends] = 0
    chosen = np.flatnonzero(luck <= np.partition(luck, MOST_POINTS - 1)[MOST_POINTS - 1])
    return rows[chosen[np.argsort(_luck(ids[rows[chosen]]))[:MOST_POINTS]]]


def _luck(ids: Ints) -> np.typing.NDArray[np.uint32]:
    """A one-to-one scramble, so that periodic data does not beat against the sample."""
    mixed = ids.astype(np.uint32)
    for multiplier in (0x9E3779B1, 0x85EBCA6B):
        mixed *= np.uint32(multiplier)
        mixed ^= mixed >> np.uint32(15)
    return mixed
