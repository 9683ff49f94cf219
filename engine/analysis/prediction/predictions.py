"""What the model says of each row that it is asked about, with a mark wherever that is missing or doubtful."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.labels import label_column
from engine.analysis.prediction.matching import about, matched, sources_of
from engine.arrays import Floats, Ints
from engine.data.column import Column, Convention, plain_texts
from engine.data.table import Table
from engine.model.inference import Inference
from engine.model.prediction.forecasts import Forecasts, forecast, forecast_at, own_errors
from engine.model.prediction.marks import Mark, cell_marks, forecast_marks, in_order, mark_problems, solution_marks
from engine.model.prediction.solving import Solutions, solve_at
from engine.problems import Problem, Refusal
from engine.project.second_file import SecondFile
from engine.text.format import listing, quoted
from engine.text.result_table import cell_text
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays have an entry for each of `rows`, and NaN for none."""

    analysis: Analysis
    second: SecondFile | None
    """None for the fitted table's own rows with a blank target."""
    rows: Ints
    subject: Column
    """The fitted table's column that the values are of: the target, or the feature that was solved for."""
    found: Forecasts | Solutions
    features: Table
    """The rows of `table`, in the columns from which they were predicted."""
    marks: tuple[Mark, ...]
    """Only those that some row has, the gravest first."""

    @property
    def table(self) -> Table:
        return self.second.table if self.second else self.analysis.table

    @cached_property
    def label(self) -> Column | None:
        """None where the rows are known by their numbers."""
        first = self.analysis.table
        in_model = {first.column(column).name for column in self.analysis.spec.columns}
        return label_column(self.table, self.rows, first, in_model, self.analysis.target.name)

    def labels(self, places: slice | Ints) -> list[str]:
        rows = self.rows[places]
        if self.label is None:
            return list(map(str, rows + 1))
        texts = zip(self.label.take(rows).listed(), rows + 1, strict=True)
        return [text or _("row {row}").format(row=number) for text, number in texts]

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
        problems = [*mark_problems(self.marks, lambda places: (quoted if self.label else list)(self.labels(places)))]
        if (second := self.second) is None:
            return problems
        problems += [Problem("skipped", note, severity="note") for note in second.notes]
        return [replace(problem, message=about(second, problem.message)) for problem in problems]

    def shown(self, values: Floats) -> list[str] | list[float]:
        """Values of the subject as cells of a table of results."""
        if self.subject.kind == "date":
            return plain_texts(np.round(values), "date", Convention()).fill_null("").to_list()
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
    forecasts = forecast(analysis.design, inference) if inference else analysis.forecasts
    marks = forecast_marks(analysis.design, forecasts)
    return Predictions(analysis, None, forecasts.rows, analysis.target, forecasts, analysis.table, marks)


def second_predictions(analysis: Analysis, second: SecondFile, inference: Inference | None = None) -> Predictions:
    """For every row of the second file."""
    first, inference, count = analysis.table, inference or analysis.inference, len(second.table)
    bases, unknown = analysis.design.encoding.inputs, _unknown(analysis, second)
    given = [basis for index, basis in enumerate(bases) if index != unknown]
    needed = [first.column(basis.column) for basis in given] + [analysis.target] * (unknown is not None)
    table = matched(first, second, needed, filter(None, [first.find(analysis.spec.weights)]))
    ragged = Mark("ragged_row", table.excluded)
    marks, inputs = [], []
    for index, basis in enumerate(bases):
        values = np.zeros(count) if index == unknown else basis.read(table)
        marks += [] if index == unknown else cell_marks(table.column(basis.column), values, basis.levels)
        inputs.append(np.where(ragged.flags, np.nan, values) if ragged.flags.any() else values)
    weights = column.values if (column := table.find(analysis.spec.weights)) else None
    has_band = np.isfinite(own_errors(inference, weights, count) * inference.covariance.sum())
    found: Forecasts | Solutions
    if unknown is None:
        subject, found = analysis.target, forecast_at(inference, inputs, weights, count)
    else:
        target = table.column(analysis.target.id)
        marks += cell_marks(target, target.values)
        targets = np.where(ragged.flags, np.nan, target.values)
        subject, found = first.column(bases[unknown].column), solve_at(inference, inputs, unknown, targets, weights)
        marks += solution_marks(found, np.isfinite(sum(inputs, targets)), has_band)
    if analysis.spec.weights is not None and not inference.undefined:
        marks.append(Mark("no_weight", np.isfinite(found.values) & ~has_band & np.isfinite(inference.covariance.sum())))
    marks = [ragged, *(replace(mark, flags=mark.flags & ~ragged.flags) for mark in marks)]
    marks.append(Mark("extrapolation", found.extrapolated))
    return Predictions(analysis, second, np.arange(count), subject, found, table, in_order(marks))


def _unknown(analysis: Analysis, second: SecondFile) -> int | None:
    """The place among the features of the one to solve for. All else that the model uses must be free of it."""
    first, features = analysis.table, analysis.spec.feature_columns
    if (column := first.find(second.solve)) is None:
        return None
    if column.id not in features:
        message = _("“{name}” is not a feature of the model, so it cannot be solved for.")
        raise Refusal("cannot_solve", message.format(name=column.name), (column.name,))
    others = [analysis.target, *(first.column(other) for other in features if other != column.id)]
    held = set().union(*(sources_of(first, other) for other in others))
    sources = {name for name in sources_of(first, column) if not first.named(name).formula}
    if column.name in held or sources <= held:
        message = _(
            "“{name}” cannot be solved for, as a formula ties it to another column of the model. "
            "Use the model's own powers, logarithms and products instead."
        )
        raise Refusal("cannot_solve", message.format(name=column.name), (column.name,))
    return features.index(column.id)
