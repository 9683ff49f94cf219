"""Axes that map the user's units to a box from −1 to 1 each way, and the mesh of a surface over its floor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Kind
from engine.text.ticks import Ticks, date_ticks, number_ticks

FAR = 1e200
_MARGIN = 0.05
_STRIP = 0.35
"""Half the width of a level's piece of the surface."""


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

    def to_finite_box(self, values: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.fmax(np.fmin(self.to_box(values), FAR), -FAR)

    def from_box(self, places: Floats) -> Floats:
        return self.low + (places + 1) / 2 * (self.high - self.low)

    def ticks(self, most: int) -> Ticks:
        if self.levels:
            inside = tuple(k for k in range(len(self.levels)) if self.low <= k <= self.high)
            return Ticks(inside, tuple(self.levels[k] for k in inside))
        if self.kind == "date":
            return date_ticks(self.low, self.high, most)
        return number_ticks(self.low, self.high, most, self.whole)


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface's vertices in the x–y plane of the box, and how they are joined."""

    xy: Floats
    triangles: Ints
    outline: Ints
    """Pairs of places. Over one feature this is the whole curve."""


def padded(low: float, high: float) -> tuple[float, float]:
    size = max(abs(low), abs(high))
    margin = _MARGIN * (high - low if high - low > 1e-14 * size else size or 20)
    return float(low - margin), float(high + margin)


def build_mesh(axes: Sequence[Axis], starts: Sequence[float], count: int) -> tuple[Mesh, list[Floats]]:
    """A mesh of `count` grid lines along each axis from its start on, and the axes' values at its places."""
    grid_lines = (_grid_lines(axis, start, count) for axis, start in zip(axes, starts, strict=True))
    values, places, joins = zip(*grid_lines, strict=True)
    if len(axes) == 1:
        firsts = np.flatnonzero(joins[0])
        xy = np.column_stack([places[0], 0 * places[0]])
        return Mesh(xy, np.empty(0, np.int64), np.column_stack([firsts, firsts + 1]).ravel()), [values[0]]
    xy = np.column_stack([grid.ravel() for grid in np.meshgrid(*places, indexing="ij")])
    width = len(places[1])
    outlines = [~(joined & np.roll(joined, 1)) for joined in joins]
    cells, along_x, along_y = (
        np.flatnonzero(np.outer(*pair))[:, None] for pair in (joins, (joins[0], outlines[1]), (outlines[0], joins[1]))
    )
    triangles = cells + np.array([0, 1, width, 1, width, width + 1])
    outline = np.concatenate([along_x + np.array([0, width]), along_y + np.array([0, 1])])
    nodes = [grid.ravel() for grid in np.meshgrid(*values, indexing="ij")]
    return Mesh(xy, triangles.ravel(), outline.ravel()), nodes


def _grid_lines(axis: Axis, start: float, count: int) -> tuple[Floats, Floats, Flags]:
    """Along an axis: the mesh's values, their places, and whether each is joined to the next."""
    if axis.levels:
        levels = np.repeat(np.arange(len(axis.levels), dtype=float), 2)
        first = np.arange(len(levels)) % 2 == 0
        return levels, axis.to_box(levels + np.where(first, -_STRIP, _STRIP)), first
    values = np.linspace(max(axis.low, start), max(axis.high, start), count)
    return values, axis.to_box(values), np.arange(count) < count - 1
