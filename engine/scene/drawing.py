"""A table's rows as points that can be added and moved, on axes that hold still."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import floor, log10

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Flags, Floats, Ints
from engine.data.table import Table
from engine.model.influence import Influence
from engine.model.spec import Feature, ModelSpec, factors_of
from engine.model.target import as_numbers, outcomes
from engine.problems import Refusal
from engine.project.edits import Edit, InsertRows, SetCells, Together
from engine.scene.surface import Axis, padded
from engine.text.translation import _

Ranges = Mapping[int, tuple[float, float]]
"""By column id: the ends of its axis."""

MOST_ROWS = 2000
_EMPTY_RANGE = (0.0, 10.0)
_RIDGE = 0.01
"""Two drawn classes are usually separated, and then only a penalised fit exists."""


def starting_models(table: Table) -> dict[str, ModelSpec]:
    """What can be drawn on an empty table: a line, a plane or two classes."""
    if len(table.columns) < 2:
        return {}
    *features, target = (column.id for column in table.columns)
    line, plane = (ModelSpec(target, tuple(map(Feature, features[:count]))) for count in (1, 2))
    classes = replace(plane, family="logistic", penalty="ridge", strength=_RIDGE)
    return {"line": line} | ({"plane": plane, "classes": classes} if len(features) > 1 else {})


def filled_rows(table: Table) -> Flags:
    return np.asarray(np.any([np.zeros(len(table), bool), *(column.filled for column in table.columns)], axis=0))


def is_blank(table: Table) -> bool:
    return len(table) <= MOST_ROWS and not filled_rows(table).any()


@dataclass(frozen=True, eq=False)
class Drawing:
    table: Table
    spec: ModelSpec
    columns: tuple[int, ...]
    """The ids of one or two features, and of the target."""
    values: Floats
    """A row for each of the table's, and a column for each of `columns`. An outcome is 0 or 1."""
    ranges: Ranges

    @classmethod
    def of(cls, table: Table, spec: ModelSpec, ranges: Ranges) -> Drawing:
        """The axes keep these ranges, and grow only to hold a point. Refused unless the axes show every input."""
        if len(table) > MOST_ROWS:
            raise Refusal("not_drawable", _("Points can be drawn in up to {count:,} rows.").format(count=MOST_ROWS))
        factors = [factor for part in spec.parts for factor in factors_of(part)]
        features = [table.column(column) for column in spec.feature_columns]
        target = table.find(spec.target)
        if (
            target is None
            or len(features) not in (1, 2)
            or (spec.time, spec.weights, spec.exposure, spec.cluster) != (None,) * 4
            or any(factor.category or factor.lag for factor in factors)
            or any(column.kind != "number" for column in features)
            or any(column.formula or column.kind == "date" for column in (*features, target))
        ):
            message = _("To draw points, the model needs one or two features of plain numbers, and no other column.")
            raise Refusal("not_drawable", message)
        columns = [*features, as_numbers(table, spec, target)]
        held = {column.id: _holding(ranges.get(column.id), column.values) for column in columns}
        if spec.family == "logistic":
            held[target.id] = padded(0, 1)
        return cls(table, spec, tuple(held), np.column_stack([column.values for column in columns]), held)

    @property
    def kind(self) -> str:
        return "line" if len(self.columns) == 2 else "classes" if self.spec.family == "logistic" else "plane"

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """Two classes have their two features for axes, and the outcome as a colour."""
        columns = self.columns[:2] if self.kind == "classes" else self.columns
        return tuple(Axis(self.table.column(column).name, *self.ranges[column]) for column in columns)

    @cached_property
    def rows(self) -> Ints:
        """The positions of the rows that have a point."""
        return np.flatnonzero(np.isfinite(self.values).all(axis=1))

    @property
    def outcomes(self) -> tuple[str, str]:
        return outcomes(self.table, self.spec)

    def places(self, axes: tuple[Axis, ...]) -> Floats:
        """Of all the rows, in the box of these axes."""
        x, *y, z = (axis.to_box(values) for axis, values in zip(axes, self.values.T, strict=False))
        return np.column_stack([x, *(y or [0 * x]), z])

    def values_at(self, place: Floats, axes: tuple[Axis, ...], directions: tuple[int, ...]) -> dict[int, float]:
        """By column, for these directions of the box: round values that the model can take."""
        along = zip((0, 2) if len(axes) == 2 else (0, 1, 2), self.columns, axes, strict=False)
        return {
            column: self._allowed(column, float(axis.from_box(place[direction])), axis)
            for direction, column, axis in along
            if direction in directions
        }

    def moving(self, row: int, values: Mapping[int, float]) -> Edit:
        edits = []
        for column_id, value in values.items():
            column = self.table.column(column_id)
            if column.kind == "text":  # The outcome is written as the column writes it.
                cell = column.take(np.flatnonzero(self.values[:, -1] == value)[:1])
            else:
                cell = replace(column, values=np.array([value + 0.0]), typed=None)
            edits.append(SetCells(np.array([row]), cell))
        return Together(tuple(edits))

    def adding(self, values: Mapping[int, float]) -> tuple[int, Edit]:
        """The new point's row, which is the first after those in use, and the edit."""
        row = int(np.flatnonzero(filled_rows(self.table)).max(initial=-1)) + 1
        more = [InsertRows(np.array([row]), self.table.blank_rows(1))] if row == len(self.table) else []
        return row, Together((*more, self.moving(row, values)))

    def _allowed(self, column: int, value: float, axis: Axis) -> float:
        decimals, spec = 3 - floor(log10(axis.high - axis.low)), self.spec
        if column == spec.target and spec.family != "linear":
            return float(value > 0.5 if spec.family == "logistic" else max(round(value), 0))
        logged = spec.log_target if column == spec.target else any(f.log for f in spec.features if f.column == column)
        return max(round(value, decimals), 10.0**-decimals if logged else -np.inf)


def _holding(ends: tuple[float, float] | None, values: Floats) -> tuple[float, float]:
    if not len(values := values[np.isfinite(values)]):
        return ends or _EMPTY_RANGE
    if ends is None:
        return padded(values.min(), values.max())
    low, high = padded(min(ends[0], values.min()), max(ends[1], values.max()))
    return low if values.min() < ends[0] else ends[0], high if values.max() > ends[1] else ends[1]


def widened(ranges: Ranges) -> Ranges:
    """Twice as long. An axis that starts at 0 still does."""
    return {
        column: (0, 2 * high) if low == 0 else (1.5 * low - high / 2, 1.5 * high - low / 2)
        for column, (low, high) in ranges.items()
    }


def check_enough_points(table: Table, spec: ModelSpec) -> None:
    """Refuses with what to draw next, where the fit would refuse with an error."""
    if (target := table.find(spec.target)) is None or target.kind != "number":
        return
    values = target.values[table.active & target.present]
    if spec.family == "logistic" and len(set(values)) < 2:
        if len(spec.feature_columns) == 1:
            raise Refusal("few_points", _("The curve appears once there is a point at 0 and a point at 1."))
        raise Refusal("few_points", _("The boundary appears once there is a point of each colour."))
    if len(values) < 2:
        raise Refusal("few_points", _("The fit appears with the second point."))


def leverage_note(analysis: Analysis, row: int) -> str:
    """Nothing for a row that is not fitted, or under a penalty."""
    design = analysis.design
    if analysis.spec.penalty != "none" or row >= len(design.used) or not design.used[row]:
        return ""
    leverages = Influence.of(design, analysis.fit).leverages
    return _("Row {row}: leverage {leverage:.2f}. The average is {average:.2f}, and the most possible 1.").format(
        row=row + 1, leverage=leverages[design.rows.searchsorted(row)], average=leverages.mean()
    )
