"""Forecasts and solutions as a table to read, as JSON and as a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.predictions import Predictions, goal_column
from engine.arrays import Floats
from engine.data.column import Column, Convention, as_texts
from engine.data.roles import RESULT_SUFFIX
from engine.data.write.files import result_formats, write_csv, write_xlsx
from engine.model.prediction.solving import Solutions
from engine.output.headline import leading_features
from engine.output.over_time.backtest import backtest_sentences, backtest_table
from engine.output.over_time.totals import total_in_words
from engine.problems import Refusal
from engine.text.format import figure
from engine.text.glossary import explained
from engine.text.headings import limit_headings
from engine.text.result_table import Cell, ResultTable
from engine.text.translation import _

_MOST_FEATURES = 8
_MOST_EXCEL_NUMBER = 1e15
"""Excel keeps 15 digits."""


def prediction_table(predictions: Predictions, most: int, of_mean: bool = True) -> ResultTable:
    """The first rows, each with its most serious remark. `of_mean` adds the confidence interval of the mean."""
    figures, found = _figures(predictions, of_mean), predictions.found
    labels, remarks = predictions.names(slice(most)), predictions.remarks(most, gravest=True)
    numbers = np.column_stack([values[:most] for values in figures.values()])
    given = _readings(predictions, most)
    if isinstance(found, Solutions):
        lines = [*_answer_lines(found, numbers, remarks)]
        labels, remarks = [labels[line[0]] for line in lines], [line[2] for line in lines]
        given = [(name, [cells[line[0]] for line in lines]) for name, cells in given]
        numbers = np.array([line[1] for line in lines]).reshape(-1, len(figures))
    header: list[str] = [_label_name(predictions), *(name for name, _cells in given)]
    columns: list[list[Any]] = [labels, *(cells for _name, cells in given)]
    for index, (name, values) in enumerate(zip(figures, numbers.T, strict=True)):
        if not index or np.isfinite(values).any():
            header.append(name)
            columns.append(predictions.shown(values))
    title = _title(predictions, both_intervals=len(header) > 4)
    if (outcomes := predictions.outcomes(most)) is not None:
        header, columns = [*header, _outcome_heading(predictions)], [*columns, outcomes.listed()]
    if any(remarks):
        header, columns = [*header, _("remark")], [*columns, remarks]
    return ResultTable(header, list(zip(*columns, strict=True)), title)


def _readings(predictions: Predictions, most: int) -> list[tuple[str, list[Any]]]:
    """With their headings: how many readings each solution is from, and their mean. The target too may be named n."""
    if not isinstance(predictions.found, Solutions):
        return []
    target, readings = goal_column(predictions.analysis), predictions.readings[:most]
    cells = readings.tolist() if target.kind == "number" else [target.written(reading) for reading in readings]
    counts = [] if predictions.counts is None else [("n", predictions.counts[:most].tolist())]
    return [*counts, (target.name, cells)]


def replicates_note(predictions: Predictions) -> list[str]:
    if predictions.counts is None:
        return []
    note = _("Rows with the same “{name}” are replicates. The answer and its limits are for the mean of n readings.")
    return [note.format(name=_label_name(predictions))]


def mean_limits_note(table: ResultTable, analysis: Analysis) -> list[str]:
    if _("chance low") in table.header:
        return [_("Chance low and chance high are the confidence limits of the probability.")]
    if _("mean low") not in table.header:
        return []
    if analysis.spec.log_target:
        return [
            _(
                "Low and high bound one row's actual value. "
                "Mean low and mean high bound the median of many such rows, as the target's logarithm is fitted."
            )
        ]
    return [_("Low and high bound one row's actual value. Mean low and mean high bound the average of many such rows.")]


def _answer_lines(found: Solutions, numbers: Floats, remarks: list[str]) -> Iterator[tuple[int, Floats, str]]:
    """A row's place, figures and remark. One with several answers has a line for each, with that answer's limits."""
    for place, count in enumerate(found.counts[: len(numbers)].tolist()):
        if count < 2:
            yield place, numbers[place], remarks[place]
            continue
        for number, index in enumerate(np.flatnonzero(np.isfinite(found.answers[place, :, 0])), 1):
            inside = found.inside[place, index]
            remark = _("answer {number} of {count}") if inside else _("answer {number} of {count}, out of range")
            yield place, found.answers[place, index], remark.format(number=number, count=count)


def feature_table(predictions: Predictions, most: int) -> ResultTable:
    """What the rows were predicted from, for a reader who does not have the data."""
    analysis, label = predictions.analysis, _label_name(predictions)
    exposure = [] if analysis.spec.exposure is None else [analysis.spec.exposure]
    used = dict.fromkeys([*exposure, *leading_features(analysis)])
    given = [predictions.features.column(column) for column in used if column != predictions.subject.id]
    given = [column for column in given if column.name != label]
    remarked = {mark.column for mark in predictions.marks if mark.flags[:most].any()}
    wanted = sorted(given, key=lambda column: column.name not in remarked)[:_MOST_FEATURES]
    given = [column for column in given if column.id in {each.id for each in wanted}]
    texts = (_feature_texts(column.take(predictions.rows[:most])) for column in given)
    rows: list[tuple[Cell, ...]] = list(zip(predictions.names(slice(most)), *texts, strict=True))
    return ResultTable([label, *(column.name for column in given)], rows if given else [], _("Their features"))


def _feature_texts(cells: Column) -> list[str]:
    """As typed, but whole numbers lose the “.0” that programs write in a column with gaps."""
    if cells.formula and cells.kind == "number":
        return [figure(value, 6) if value == value else "" for value in cells.values.tolist()]
    texts = cells.listed()
    if cells.kind != "number" or (cells.values % 1 > 0).any():
        return texts
    return [text.removesuffix((cells.convention.decimal or ".") + "0") for text in texts]


def prediction_arrays(predictions: Predictions) -> dict[str, Any]:
    """By their keys in JSON, each with an entry for each row."""
    found, count, outcomes = predictions.found, len(predictions.rows), predictions.outcomes()
    return {
        "row": predictions.rows + 1,
        **({"time": predictions.times} if predictions.analysis.series else {}),
        "value": found.values,
        **{name: found.limits.get(name, np.full(count, np.nan)) for name in ("low", "high", "mean_low", "mean_high")},
        **({} if outcomes is None else {"predicted": [text or None for text in outcomes.listed()]}),
        "extrapolation": found.extrapolated,
        "mark": predictions.mark_codes,
        **({"label": predictions.labels(slice(None))} if predictions.label else {}),
        **({} if predictions.counts is None else {"n": predictions.counts, "reading": predictions.readings}),
        **({"answers": found.answers} if isinstance(found, Solutions) else {}),
    }


def write_predictions(predictions: Predictions, path: Path) -> None:
    """The rows' own cells and the results, under names that keep those out of a later default model.

    In a workbook the results follow the rows' label, so that they are seen first.
    """
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise Refusal("not_saved", _("Forecasts are saved as a .csv or .xlsx file."))
    if not len(predictions.rows):
        raise Refusal(
            "no_forecasts", _("There are no forecasts to save: that needs a second file, or rows with a blank target.")
        )
    excel, label = path.suffix.lower() == ".xlsx", predictions.label
    own = [
        _as_exported(column.take(predictions.rows), excel, label is column)
        for column in predictions.table.columns
        if column.role != "result"
    ]
    results, formats = _result_columns(predictions, "{name}")
    if samples := predictions.samples:
        means, more_formats = _result_columns(samples.means, _("sample: {name}"))
        results, formats = [*(column.take(samples.places) for column in means), *results], formats | more_formats
    if excel:
        leading = [column for column in own if label and column.id == label.id]
        others = [column for column in own if column not in leading]
        write_xlsx([*leading, *results, *others], path, _summary_sheet(predictions), formats)
    else:
        write_csv([*own, *results], path, as_typed=True)


def _result_columns(predictions: Predictions, heading: str) -> tuple[list[Column], dict[str, str]]:
    """With their number formats."""

    def named(name: str) -> str:
        return heading.format(name=name) + RESULT_SUFFIX

    results = [
        Column(-1, named(name), predictions.rounded(values), kind=predictions.kind)
        for name, values in _figures(predictions, of_mean=True).items()
    ]
    outcomes, remarks = predictions.outcomes(), as_texts(predictions.remarks())
    formats = result_formats(results, probabilities=outcomes is not None)
    if outcomes is not None:
        results.append(replace(outcomes, name=named(_outcome_heading(predictions))))
    if predictions.counts is not None:
        results.append(Column(-1, named("n"), predictions.counts.astype(float)))
    return [*results, Column(-1, named(_("remark")), np.full(len(remarks), np.nan), remarks, "text")], formats


def _summary_sheet(predictions: Predictions) -> list[Sequence[Cell]]:
    """For a model over time: the total and the back-test."""
    if not (analysis := predictions.analysis).series:
        return []
    table = backtest_table(analysis)
    sentences = [[text] for text in (*total_in_words(predictions), "", *backtest_sentences(analysis), "")]
    return [*sentences, table.header, *table.rows]


def _as_exported(column: Column, excel: bool, is_label: bool) -> Column:
    """An id keeps every character, and a CSV file has one decimal mark."""
    is_id = column.kind == "number" and (is_label or (np.abs(column.values) >= _MOST_EXCEL_NUMBER).any())
    if is_id and excel and column.typed is not None:
        return replace(column, values=np.full(len(column), np.nan), typed=column.texts(), kind="text")
    if column.convention.decimal == "," and not (is_id or excel):
        valued = np.flatnonzero(column.present)
        plain = replace(column.take(valued), typed=None)
        return replace(column.with_cells(valued, plain), convention=Convention())
    return column


def _figures(predictions: Predictions, of_mean: bool) -> dict[str, Floats]:
    """By their headings."""
    found, level = predictions.found, predictions.analysis.spec.level_text
    name, kind = explained("forecast", _("forecast")), "prediction"
    if isinstance(found, Solutions):
        name, kind = explained("solved", _("solved {name}").format(name=predictions.subject.name)), "solved_limit"
    elif predictions.analysis.spec.family == "logistic":
        names = _("chance low"), _("chance high")
        limits = zip((explained("mean_limit", name) for name in names), (found.mean_low, found.mean_high), strict=True)
        return {explained("probability", f"P({predictions.analysis.outcome})"): found.values, **dict(limits)}
    headings = dict(zip(("low", "high"), limit_headings(kind, level), strict=True))
    if of_mean and not predictions.analysis.series:
        headings["mean_low"] = explained("mean_limit", _("mean low"))
        headings["mean_high"] = explained("mean_limit", _("mean high"))
    return {name: found.values} | {headings[key]: values for key, values in found.limits.items() if key in headings}


def _outcome_heading(predictions: Predictions) -> str:
    return _("predicted at {threshold}").format(threshold=f"{predictions.threshold:g}")


def _label_name(predictions: Predictions) -> str:
    return predictions.label.name if predictions.label else _("row")


def _title(predictions: Predictions, both_intervals: bool) -> str:
    second, target = predictions.second, predictions.analysis.target.name
    if second is None and isinstance(predictions.found, Solutions):
        return _("The “{name}” that goes with each “{target}”").format(name=predictions.subject.name, target=target)
    if second is None:
        intervals = _("Forecasts, with the prediction interval and the confidence interval of the mean")
        return intervals if both_intervals and not predictions.analysis.spec.log_target else _("Forecasts")
    if isinstance(predictions.found, Solutions):
        title = _("The “{name}” that goes with each “{target}” in “{file}”")
    else:
        title = _("Forecasts of “{target}” for “{file}”")
    return title.format(name=predictions.subject.name, target=target, file=second.name)
