"""What the model says of each row that it is asked about, with a mark wherever that is missing or doubtful."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.labels import label_column
from engine.analysis.prediction.matching import matched, sources_of
from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Convention, Kind, plain_texts
from engine.data.table import Table
from engine.model.assessment.ranking import THRESHOLD
from engine.model.inference import Inference
from engine.model.omissions import rows_to_solve
from engine.model.prediction.forecasts import Forecasts, forecast, forecast_at, own_errors
from engine.model.prediction.marks import (
    Mark,
    cell_marks,
    extrapolation_marks,
    forecast_marks,
    in_order,
    mark_problems,
    negative_marks,
    solution_marks,
)
from engine.model.prediction.solving import Solutions, can_solve_for, solve_at
from engine.model.spec import Feature, ModelSpec
from engine.model.terms import basis_for
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetSecondFile
from engine.project.second_file import SecondFile, counterpart
from engine.text.format import listing, quoted
from engine.text.result_table import cell_text
from engine.text.translation import _, ngettext


@dataclass(frozen=True, eq=False)
class Samples:
    means: Predictions
    """Its `rows` are each sample's first."""
    places: Ints
    """For each row that was solved for, its sample's place in `means`."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays have an entry for each of `rows`, and NaN for none."""

    analysis: Analysis
    second: SecondFile | None
    """None for the fitted table's own rows, with a blank target or a blank feature."""
    rows: Ints
    subject: Column
    """The fitted table's column that the values are of: the target, or the feature that was solved for."""
    found: Forecasts | Solutions
    features: Table
    """The rows of `table`, in the columns from which they were predicted."""
    marks: tuple[Mark, ...]
    """Only those that some row has, the gravest first."""
    periods: Floats | None = None
    """For a model over time, the rows' numbers in its calendar."""
    threshold: float = THRESHOLD
    readings: Floats = field(default_factory=lambda: np.empty(0))
    """For solutions, the targets that they lead to."""
    named_by: Column | None = None
    """The samples' names, where those repeat."""
    samples: Samples | None = None
    """Where some rows are replicates."""
    counts: Ints | None = None
    """Of the readings, where each entry is for a sample's mean."""

    @property
    def by_sample(self) -> Predictions:
        """With one entry for each set of replicates."""
        return self.samples.means if self.samples else self

    def outcomes(self, most: int | None = None) -> Column | None:
        """The predicted yes or no, where the values are probabilities."""
        if self.analysis.spec.family != "logistic" or isinstance(self.found, Solutions):
            return None
        return self.analysis.predicted_outcomes(self.found.values[:most], self.threshold)

    @property
    def table(self) -> Table:
        return self.second.table if self.second else self.analysis.table

    @property
    def kind(self) -> Kind:
        """Of the values."""
        return self.subject.kind if isinstance(self.found, Solutions) else self.analysis.predicted_kind

    @cached_property
    def label(self) -> Column | None:
        """None where the rows are known by their numbers."""
        first = self.analysis.table
        if time := first.find(self.analysis.spec.time):
            return counterpart(first, self.table, time) if self.second else time
        in_model = {first.column(column).name for column in self.analysis.spec.columns}
        return self.named_by or label_column(self.table, self.rows, first, in_model, self.analysis.target.name)

    @property
    def times(self) -> list[str | None]:
        """For a model over time, the dates of the rows' periods, such as 2025-01-01."""
        series = self.analysis.series
        assert series is not None and self.periods is not None
        days = series.calendar.days(np.nan_to_num(self.periods).astype(np.int64)).astype("datetime64[D]").astype(str)
        return [day if known else None for day, known in zip(days.tolist(), ~np.isnan(self.periods), strict=True)]

    def labels(self, places: slice | Ints) -> list[str]:
        rows = self.rows[places]
        if self.label is None:
            return list(map(str, rows + 1))
        texts = zip(self.label.take(rows).listed(), rows + 1, strict=True)
        return [text or _("row {row}").format(row=number) for text, number in texts]

    def names(self, places: slice | Ints) -> list[str]:
        """The labels, but periods by their names, such as "Apr–Jun 2025", however their cells are written."""
        labels, series = self.labels(places), self.analysis.series
        if not series or self.periods is None:
            return labels
        periods = zip(self.periods[places].tolist(), labels, strict=True)
        return [series.calendar.label(int(period)) if period == period else label for period, label in periods]

    def remarks(self, most: int | None = None, gravest: bool = False) -> list[str]:
        """Each row's marks in words, with any several answers; or its gravest mark alone."""
        remarks, separator = [""] * len(self.rows[:most]), _("; ")
        for mark in self.marks:
            words, lists_answers = mark.remark, mark.code == "several_answers" and not gravest
            for place in np.flatnonzero(mark.flags[:most]).tolist():
                if not (gravest and remarks[place]):
                    text = self._with_answers(words, place) if lists_answers else words
                    remarks[place] += separator + text if remarks[place] else text
        return remarks

    @property
    def mark_codes(self) -> list[str | None]:
        """Each row's gravest mark."""
        codes = np.full(len(self.rows), None)
        for mark in reversed(self.marks):
            codes[mark.flags] = mark.code
        return list(codes)

    @property
    def problems(self) -> list[Problem]:
        """They name the rows by their labels."""
        table, spec, written = self.analysis.table, self.analysis.spec, quoted if self.label else list
        shown, written = self.by_sample, list if self.analysis.series else written
        problems = [*mark_problems(shown.marks, lambda places: written(shown.names(places)), table, spec)]
        return problems + [
            Problem("skipped", note, severity="note") for note in (self.second.notes if self.second else ())
        ]

    def rounded(self, values: Floats) -> Floats:
        """Dates to the day or, where the subject has times of day, to the second."""
        if self.kind != "date":
            return values
        steps = 86_400 if self._has_times else 1
        return np.round(values * steps) / steps

    @cached_property
    def _has_times(self) -> bool:
        return bool((self.subject.values % 1 > 0).any())

    def shown(self, values: Floats) -> list[str] | list[float]:
        """Values of the subject as cells of a table of results."""
        if self.kind == "date":
            return plain_texts(self.rounded(values), "date", Convention()).fill_null("").to_list()
        return list(values.tolist())

    def _with_answers(self, words: str, place: int) -> str:
        assert isinstance(self.found, Solutions)
        texts = []
        for answer in self.found.answers[place]:
            value, low, high = (cell_text(cell) for cell in self.shown(answer))
            if np.isfinite(answer).all():
                texts.append(_("{value} ({low} to {high})").format(value=value, low=low, high=high))
            elif np.isfinite(answer[0]):
                texts.append(value)
        return _("{remark}: {detail}").format(remark=words, detail=listing(texts))


def own_predictions(analysis: Analysis, inference: Inference | None = None) -> Predictions:
    """For the rows with a blank target. `inference` has other coefficients than the exact ones, such as descent's."""
    series, forecasts = analysis.series, analysis.forecasts
    if inference:
        forecasts = series.forecasts(inference) if series else forecast(analysis.design, inference)
    marks = forecast_marks(analysis.design, (inference or analysis).fit, forecasts)
    periods = series.periods[forecasts.rows] if series else None
    return Predictions(analysis, None, forecasts.rows, analysis.target, forecasts, analysis.table, marks, periods)


def own_solutions(analysis: Analysis, feature: Column, inference: Inference | None = None) -> Predictions:
    """For the rows that have a target and lack this feature. Refused if there are none."""
    table, rows = analysis.table, rows_to_solve(analysis.design, feature)
    second = SecondFile("", table.take(rows), feature.id)
    _unknown(analysis, second)
    if analysis.spec.family != "linear" or any(basis.lag for basis in analysis.design.encoding.inputs):
        raise Refusal("cannot_solve", _("This model can be solved for a feature only in new rows."))
    if not len(rows):
        message = _("There is nothing to solve: no row has “{target}” and is left out for a blank “{name}”.")
        raise Refusal("cannot_solve", message.format(target=analysis.target.name, name=feature.name), (feature.name,))
    return replace(second_predictions(analysis, second, inference), second=None, rows=rows, features=table)


def second_predictions(analysis: Analysis, second: SecondFile, inference: Inference | None = None) -> Predictions:
    """For every row of the second file."""
    if analysis.series:
        return _dated_predictions(analysis, second, inference)
    inference, unknown, rows = inference or analysis.inference, _unknown(analysis, second), np.arange(len(second.table))
    table, bases = _given(analysis, second, unknown), analysis.design.encoding.inputs
    marks = [Mark("ragged_row", table.excluded)]

    def usable(basis: Basis) -> Floats:
        values = basis.read(table)
        marks.extend(cell_marks(basis, table.column(basis.column), values))
        if not table.excluded.any():
            return values
        marks.append(
            Mark("unreadable", basis.lagged(table.excluded, False) & ~table.excluded, basis.column_name, basis.name)
        )
        return np.where(table.excluded | basis.lagged(table.excluded, False), np.nan, values)

    # The value that is solved for is not blank, so its mark, if it has one, is 0.
    solved = None if unknown is None else bases[unknown].column
    inputs = [np.zeros(len(rows)) if basis.column == solved else usable(basis) for basis in bases]
    weights = column.values if (column := table.find(analysis.spec.weights)) else None
    if unknown is not None:
        targets = usable(basis_for(table, Feature(analysis.target.id)))
        solutions, more = solve_with_marks(inference, inputs, unknown, targets, weights)
        subject = analysis.table.column(bases[unknown].column)
        return Predictions(analysis, second, rows, subject, solutions, table, in_order(marks + more), readings=targets)
    found = forecast_at(inference, inputs, weights, len(rows))
    marks += negative_marks(analysis.design, inference.fit, inputs, found)
    marks += extrapolation_marks(analysis.design, inputs, rows, found.extrapolated)
    marks.append(Mark("no_weight", _band_flags(inference, weights, len(rows))[1] & np.isfinite(found.values)))
    return Predictions(analysis, second, rows, analysis.target, found, table, in_order(marks))


def solve_with_marks(
    inference: Inference, inputs: list[Floats], unknown: int, targets: Floats, weights: Floats | None
) -> tuple[Solutions, list[Mark]]:
    design, found = inference.design, solve_at(inference, inputs, unknown, targets, weights)
    has_band, lacks_weight = _band_flags(inference, weights, len(targets))
    marks = solution_marks(found, np.isfinite(sum(inputs, targets)), has_band)
    if design.inputs[unknown][design.rows].min() >= 0:  # An amount, of which 0 is none.
        marks.append(Mark("near_zero", (found.low <= 0) & (found.high >= 0)))
    inputs = [found.values if index == unknown else values for index, values in enumerate(inputs)]
    marks += extrapolation_marks(design, inputs, np.arange(len(targets)), found.extrapolated)
    return found, [*marks, Mark("no_weight", lacks_weight & np.isfinite(found.values))]


def _band_flags(inference: Inference, weights: Floats | None, count: int) -> tuple[Flags, Flags]:
    """The new rows that have a prediction band, and those that lack only a weight for one."""
    inferred = inference.posterior is not None or np.isfinite(inference.covariance).all()
    weighed = np.isfinite(own_errors(inference, weights, count))
    weighed |= inference.spec.family == "logistic"  # A probability's limits need no weight.
    return inferred & weighed, inferred & ~weighed


def _dated_predictions(analysis: Analysis, second: SecondFile, inference: Inference | None) -> Predictions:
    from engine.analysis.prediction.dated import dated_forecasts  # noqa: PLC0415 - 20 ms of the launch

    assert analysis.series is not None
    if second.solve is not None:
        message = _("A model over time cannot be solved for a feature. Try values of it in the rows to forecast.")
        raise Refusal(
            "cannot_solve", message, (), (Remedy(_("Forecast instead"), SetSecondFile(replace(second, solve=None))),)
        )
    first, bases = analysis.table, analysis.design.encoding.inputs
    needed = [first.column(basis.column) for basis in bases if not basis.lag]
    lagged = {basis.column: first.column(basis.column) for basis in bases if basis.lag}
    table = matched(first, second, needed, list(lagged.values()))
    lacking = (column.blank(len(table)) for column in lagged.values() if table.find(column.id) is None)
    table = replace(table, columns=(*table.columns, *lacking))
    found, periods, marks = dated_forecasts(analysis.series, table, inference)
    return Predictions(analysis, second, found.rows, analysis.target, found, table, in_order(marks), periods)


def _given(analysis: Analysis, second: SecondFile, unknown: int | None) -> Table:
    """The second file in the model's columns. Features that it lacks can be left out, and one can be solved for."""
    first, spec, bases = analysis.table, analysis.spec, analysis.design.encoding.inputs
    solved = None if unknown is None else bases[unknown].column
    needed = [goal_column(analysis) if basis.column == solved else first.column(basis.column) for basis in bases]
    try:
        return matched(first, second, needed, [*filter(None, [first.find(spec.weights)])])
    except Refusal as refusal:
        problem, remedies = refusal.problem, []
        lacking = [basis for basis in bases if basis.column_name in problem.columns]
        if problem.code != "missing_column" or len({basis.column for basis in lacking}) < len(problem.columns):
            raise
        has_target = unknown is None and counterpart(first, second.table, analysis.target)
        if (
            has_target
            and len(problem.columns) == 1
            and _read_once(analysis, lacking[0].column)
            and can_solve_for(lacking[0])
        ):
            solving = SetSecondFile(replace(second, solve=lacking[0].column))
            remedies.append(Remedy(_("Solve for “{name}”").format(name=lacking[0].name), solving))
        kept = reduce(ModelSpec.without, (basis.column for basis in lacking), spec)
        if kept.features and kept.target is not None:
            label = ngettext("Leave It Out of the Model", "Leave Them Out of the Model", len(problem.columns))
            remedies.append(Remedy(label, kept))
        raise Refusal(problem.code, problem.message, problem.columns, tuple(remedies)) from None


def goal_column(analysis: Analysis) -> Column:
    """A column whose cells are written as a target to reach is: for yes or no, 0.8 or 80%."""
    target = analysis.target
    if analysis.spec.family != "logistic":
        return target
    return Column(target.id, target.name, np.zeros(len(target)))


def is_tied(analysis: Analysis, column: Column) -> bool:
    """Whether a formula keeps this feature from changing while the model's other columns are held."""
    first, features = analysis.table, [basis.column for basis in analysis.design.encoding.inputs]
    others = [analysis.target, *(first.column(other) for other in features if other != column.id)]
    held = set().union(*(sources_of(first, other) for other in others))
    sources = {name for name in sources_of(first, column) if not first.named(name).formula}
    return column.name in held or sources <= held


def _unknown(analysis: Analysis, second: SecondFile) -> int | None:
    """The place among the inputs of the one to solve for. All else that the model uses must be free of it."""
    first, features = analysis.table, [basis.column for basis in analysis.design.encoding.inputs]
    if (column := first.find(second.solve)) is None:
        return None
    if column.id not in features:
        message = _("“{name}” is not a feature of the model, so it cannot be solved for.")
        raise Refusal("cannot_solve", message.format(name=column.name), (column.name,))
    if is_tied(analysis, column):
        message = _(
            "“{name}” cannot be solved for, as a formula ties it to another column of the model. "
            "Use the model's own powers, logarithms and products instead."
        )
        raise Refusal("cannot_solve", message.format(name=column.name), (column.name,))
    if not _read_once(analysis, column.id):
        message = _("“{name}” cannot be solved for, as the model has a lag of it, or has it as a category too.")
        raise Refusal("cannot_solve", message.format(name=column.name), (column.name,))
    return features.index(column.id)


def _read_once(analysis: Analysis, column: int) -> bool:
    """Whether the model reads the column in one way only, and from the row itself."""
    own = (basis for basis in analysis.design.encoding.inputs if basis.column == column)
    return [basis.lag for basis in own if not isinstance(basis, BlankMark)] == [0]
