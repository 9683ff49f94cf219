"""The forecast as a curve over each feature, with the other features held at a point that the user chooses.

A point has a number for each of the model's inputs: its value, or its level's index. Where a method is told
which inputs are `given`, the other numbers are not held, but take the values to expect beside those.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import floor, isfinite, log10

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.predictions import is_tied
from engine.arrays import Flags, Floats
from engine.background import precompute
from engine.data.column import Column
from engine.model.prediction.following import Following
from engine.model.prediction.forecasts import forecast_at
from engine.model.prediction.solving import Solutions, can_solve_for, solve_along, solve_at
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark, Category
from engine.model.terms.season import Season, next_date
from engine.scene.derived_features import DerivedFeatures
from engine.scene.shown_rows import Held, ShownRows, key_of, snapped
from engine.scene.surface import Axis, padded
from engine.text.format import listing, quoted, significant
from engine.text.translation import _

_MOST_POINTS = 400
_NODES, _FEW_NODES, _MANY_TERMS = 41, 13, 300
"""A node costs the square of the number of terms, so among many a straight feature gets few."""
_BEYOND = 0.1
"""How far an axis goes past the fitted rows, as a share of their range."""

Given = Collection[int] | None


@dataclass(frozen=True, eq=False)
class Curve:
    across: Floats
    values: Floats
    low: Floats
    high: Floats
    """Of the prediction interval or, as a new row has no weight, of a weighted model's confidence interval."""
    extrapolated: Flags

    def part(self, nodes: slice | Flags) -> Curve:
        return Curve(*(array[nodes] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Profile:
    """One feature: the values that it can be set to, and its rows."""

    index: int
    rank: int
    basis: Basis
    column: Column
    span: tuple[float, float]
    typical: float
    whole: bool
    derived: bool
    """Whether the other features determine it, so that it cannot be set."""
    solvable: bool
    points: tuple[Floats, Floats]
    """A sample of the fitted rows: the feature, and the target."""

    def covers(self, value: float) -> bool:
        return self.span[0] <= value <= self.span[1]

    def axis(self, value: float) -> Axis:
        basis, (low, high) = self.basis, self.span
        if basis.levels:
            return Axis(basis.label, -0.5, high + 0.5, "text", basis.level_labels)
        reach = _BEYOND * (high - low)
        first, last = padded(min(low, value), max(high, value))  # A NaN is passed over.
        return Axis(basis.name, min(first, low - reach), max(last, high + reach), basis.kind, whole=self.whole)

    def rounded(self, value: float) -> float:
        """The nearest value that is worth setting by hand."""
        if self.basis.levels:
            return float(np.clip(round(value), *self.span))
        if self.basis.positive_only and value <= 0:
            return self.span[0]
        return snapped(value, self.span, self.whole, self.basis.positive_only)

    def readable(self, value: float) -> float:
        """An expected value, without the digits that say nothing."""
        whole = self.whole and (self.basis.kind == "date" or self.span[1] - self.span[0] >= 100)
        return snapped(value, self.span, whole, self.basis.positive_only) if isfinite(value) else value

    def stepped(self, value: float, steps: float) -> float:
        """A step is a power of ten that divides the range into 10 to 100 parts, or one level."""
        step = steps * 10.0 ** floor(log10((self.span[1] - self.span[0]) / 10 or 1))
        moved = value + (max(1, abs(step)) * float(np.sign(steps)) if self.whole else step)
        return value if self.basis.positive_only and moved <= 0 else self.rounded(moved)

    @property
    def description(self) -> str:
        if self.basis.levels:
            return self.basis.label
        low, high = (self.column.written(end) for end in self.span)
        return _("{name}: from {low} to {high} in the fitted rows").format(name=self.basis.name, low=low, high=high)


class Profiles:
    """Making it passes over the rows. Nothing that it does afterwards depends on their number."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, design = analysis, analysis.design
        self.sample = sample = ShownRows(analysis, most=3 * _MOST_POINTS)
        precompute(analysis.inference, "greatest_leverage", "critical_t")
        sources, rows = design.encoding.inputs, sample.rows[: min(sample.fitted_count, _MOST_POINTS)]
        self._derived = derived = DerivedFeatures(analysis)
        columns = [analysis.table.column(basis.column) for basis in sources]
        computed = any(column.formula for column in (*columns, analysis.target))
        tied = {index for index, column in enumerate(columns) if computed and is_tied(analysis, column)}
        shares = analysis.importances
        order = sorted(
            range(len(sources)), key=lambda k: (k in derived.indices | sample.blank_marks, -shares[sources[k].column])
        )
        # So that the rows of a level do not hide each other.
        spread = np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
        self.ranked = [
            Profile(
                index,
                rank,
                sources[index],
                columns[index],
                sample.spans[index],
                sample.starts[index],
                sample.whole[index],
                index in derived.indices,
                can_solve_for(sources[index]) and index not in derived.indices | tied | derived.followed,
                (design.inputs[index][rows] + spread * bool(sources[index].levels), design.observed[rows]),
            )
            for rank, index in enumerate(order)
        ]
        """The feature that matters most comes first."""
        targets = design.observed[sample.rows[: sample.fitted_count]]
        self._targets = float(targets.min()), float(targets.max())
        self._following = Following(analysis.inference)
        self.holding_extrapolates = self._holding_extrapolates()
        """Whether moving one feature within its range, with the others held, can take a total or a part out of its."""

    @property
    def predicts_rows(self) -> bool:
        """Whether the limits are those of a new row, and not of the mean."""
        return self.analysis.design.weights is None and self.analysis.spec.family != "logistic"

    def point(self, held: Held, given: Given = None) -> Floats:
        values = self.sample.resolved(held)
        point = np.array(list((self.sample.starts | values).values()))
        with np.errstate(all="ignore"):
            self._let_follow(point[:, None], given)
            self._derived.fill_in(point[:, None], also=self._derived.combinations.keys() - values.keys())
        return point

    def held(self, point: Floats) -> dict[int, float | str]:
        return {key_of(basis): basis.levels[int(x)] if basis.levels else x for basis, x in self._values(point)}

    def cells(self, point: Floats) -> dict[int, float | str]:
        """By column id, for a new row of the table. A lagged value is another row's, and a blank is left out."""
        values = [(basis, x) for basis, x in self._values(point) if not basis.lag]
        cells = {
            basis.column: basis.contents[int(x)] if isinstance(basis, Category) else x
            for basis, x in values
            if not isinstance(basis, BlankMark | Season)
        }
        seasons = [
            (basis, x) for basis, x in values if isinstance(basis, Season) and basis.contents[int(x)] is not None
        ]
        for column in {basis.column for basis, _x in seasons} - cells.keys():
            last = np.nanmax(self.analysis.table.column(column).values)
            cells[column] = next_date(last, [pair for pair in seasons if pair[0].column == column])
        blank = {basis.column for basis, x in values if isinstance(basis, BlankMark) and x}
        return {column: cell for column, cell in cells.items() if isinstance(cell, float | str) and column not in blank}

    def _values(self, point: Floats) -> list[tuple[Basis, float]]:
        """Without those that are missing, or of a level that no fitted row has."""
        sources = zip(self.analysis.design.encoding.inputs, point.tolist(), strict=True)
        return [(basis, x) for basis, x in sources if isfinite(x) and not (basis.levels and x == len(basis.levels))]

    def spelled_out(self, held: Held, given: Given = None) -> Held:
        """With a value for every number. An untouched category stays free, for the scene to split by."""
        values = self.held(self.point(held, given)).items()
        return {column: each for column, each in values if column in held or not isinstance(each, str)}

    def moved(self, held: Held, index: int, value: float) -> Held:
        basis = self.analysis.design.encoding.inputs[index]
        chosen = basis.levels[int(value)] if basis.levels else float(value)
        marks = {self.sample.keys[mark] for mark in self._derived.marks_of(index)}
        others = {key: each for key, each in self.spelled_out(held).items() if key not in marks}
        return self.spelled_out({**others, key_of(basis): chosen})

    def row(self, position: int) -> Floats:
        """A row of the table as a point, with NaN where the model cannot use its cell."""
        return np.array([values[position] for values in self.analysis.design.inputs])

    def forecast(self, point: Floats) -> Curve:
        """A curve of one node."""
        return self._through(point[:, None], np.zeros(1))

    def curves(self, point: Floats, axes: Mapping[int, Axis], given: Given = None) -> dict[int, Curve]:
        """For the inputs that have these indices, along these axes."""
        nodes = {index: self._nodes(index, axis, point[index]) for index, axis in axes.items()}
        ends = np.cumsum([len(across) for across in nodes.values()]).tolist()
        parts = {index: slice(end - len(nodes[index]), end) for index, end in zip(nodes, ends, strict=True)}
        points = np.repeat(point[:, None], ends[-1], axis=1)
        for index, part in parts.items():
            points[index, part], points[self._derived.marks_of(index), part] = nodes[index], 0
            self._let_follow(points[:, part], given, index)
        with np.errstate(all="ignore"):
            self._derived.fill_in(points)
        every = self._through(points, np.concatenate(list(nodes.values())))
        return {index: every.part(part) for index, part in parts.items()}

    def extrapolation_in_words(self, point: Floats) -> str:
        """A feature that others determine is named only if none that can be set is out of range."""
        beyond = [each for each in self.ranked if not each.covers(point[each.index])]
        if settable := [each for each in beyond if not each.derived]:
            beyond, text = settable, _("Extrapolation: outside the fitted range of {names}.")
        elif beyond:
            text = _("Extrapolation: {names}, worked out from other features, is out of range.")
        else:
            text = _("Extrapolation: no fitted row has values like these together.")
        return text.format(names=listing(quoted(each.basis.name for each in beyond), 2))

    def target_axis(self, forecast: Curve, goal: float | None) -> Axis:
        ends = [*self._targets, *forecast.values, *forecast.low, *forecast.high, *([] if goal is None else [goal])]
        ends = [end for end in ends if isfinite(end) and abs(end) < 1e300]
        return Axis(self.analysis.target.name, *padded(min(ends), max(ends)), self.analysis.predicted_kind)

    def solve(self, point: Floats, index: int, goal: float, given: Given = None) -> Solutions:
        inference, goals = self.analysis.inference, np.array([goal])
        if given is None:
            held = point[:, None].copy()
            held[self._derived.marks_of(index)] = 0
            return solve_at(inference, list(held), index, goals)
        return solve_along(inference, index, goals, lambda values, _rows: [*self._along(point, index, given, values)])

    def shortened(self, point: Floats, index: int, value: float, given: Given = None) -> float:
        """An answer with the fewest digits, from five, that leave its forecast as it is shown."""
        points = self._along(point, index, given, np.array([significant(value, digits) for digits in range(5, 18)]))
        forecasts = self._through(points, points[index]).values
        close = np.abs(forecasts - forecasts[-1]) <= min(self.analysis.error_near(forecasts[-1]) / 2000, 0.49)
        return float(points[index, close.argmax()])

    def _along(self, point: Floats, index: int, given: Given, values: Floats) -> Floats:
        points = np.repeat(point[:, None], len(values), axis=1)
        points[index], points[self._derived.marks_of(index)] = values, 0
        with np.errstate(all="ignore"):
            self._let_follow(points, given, index)
            self._derived.fill_in(points)
        return points

    def _let_follow(self, points: Floats, given: Given, *moved: int) -> None:
        if given is not None:
            with np.errstate(all="ignore"):
                self._following.fill_in(points, {*given, *moved} - self._derived.indices)

    def _holding_extrapolates(self) -> bool:
        spans, start = self.sample.spans, self.point({})
        combined = self._derived.combinations.keys() & self._derived.indices
        for index in spans.keys() - self._derived.indices if combined else ():
            points = self._along(start, index, None, np.array(spans[index], float))
            if any((abs(points[k] - np.mean(spans[k])) > 0.5001 * np.ptp(spans[k])).any() for k in combined):
                return True
        return False

    def _nodes(self, index: int, axis: Axis, value: float) -> Floats:
        """With the ends of the fitted range, where extrapolation begins, and the point itself."""
        if axis.levels:
            return np.arange(len(axis.levels), dtype=float)
        low, high = self.sample.spans[index]
        encoding = self.analysis.design.encoding
        straight = not any(each.degree > 1 or each.spline or each.log for each in encoding.inputs[index].features)
        count = _FEW_NODES if straight and len(encoding.terms) > _MANY_TERMS else _NODES
        even = np.linspace(axis.low, axis.high, count)
        if encoding.inputs[index].positive_only:
            even = np.append(even[even > 0], np.geomspace(low / 2, high, _NODES // 2))
        inside = 1e-9 * (high - low)
        return np.unique(np.append(even, [low + inside, high - inside, value]))

    def _through(self, points: Floats, across: Floats) -> Curve:
        found = forecast_at(self.analysis.inference, list(points))
        with np.errstate(all="ignore"):
            limits = found.limits
        low, high = ("low", "high") if self.predicts_rows else ("mean_low", "mean_high")
        return Curve(across, found.values, limits[low], limits[high], found.extrapolated)
