"""A yes/no model's answers at a threshold: the confusion table and its rates; and how well it ranks the rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import asdict

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.still_no import likeliest, rows_still_no
from engine.model.assessment.ranking import Confusion
from engine.model.target import outcomes
from engine.output.predictions import feature_table, mean_limits_note, prediction_table
from engine.output.records import Record, record_rows
from engine.output.results import Results
from engine.text.format import figure, in_sequence, percentage, quoted
from engine.text.glossary import explained
from engine.text.result_table import Cell, ResultTable, ThreeDigits, Typeset
from engine.text.translation import _, ngettext

_RATES = "sensitivity", "specificity", "precision", "negative_predictive_value", "accuracy", "baseline"
_FIFTH = 0.2


def confusion_parts(analysis: Analysis, threshold: float) -> tuple[ResultTable, ResultTable, str]:
    """The counts, the rates and a note. Quick at any size, once the analysis has its ranking."""
    confusion, (no, yes) = analysis.ranking.confusion(threshold), quoted(outcomes(analysis.table, analysis.spec))
    note = _(
        "A row is predicted as {yes} where its probability is at least {threshold}. These are the fitted rows; on new "
        "rows the model usually does a little worse."
    ).format(yes=yes, threshold=figure(threshold))
    weighted = analysis.design.weights is not None
    if weighted:
        note = in_sequence([note, _("Each row counts by its weight.")])
    return _counts(confusion, no, yes, float if weighted else round), _rates(confusion, no, yes), note


def ranking_in_words(analysis: Analysis) -> str:
    """What someone gains who attends only to the rows with the highest probabilities."""
    ranking, (_no, yes) = analysis.ranking, quoted(outcomes(analysis.table, analysis.spec))
    found, rate = ranking.highest(_FIFTH)
    return _(
        "The fifth of the fitted rows with the highest probabilities holds {found} of all {yes}. "
        "In that fifth {rate} are {yes}, against {overall} of all rows."
    ).format(yes=yes, found=percentage(found), rate=percentage(rate), overall=percentage(ranking.highest(1)[1]))


def still_no_parts(results: Results) -> list[ResultTable | str]:
    """The first of the rows that are no, with the highest probability of yes."""
    analysis, most = results.analysis, {"wide": 10, "narrow": 100, "paged": 20}[results.layout]
    rows, (no, yes) = rows_still_no(analysis), quoted(outcomes(analysis.table, analysis.spec))
    lacking = int(np.isnan(analysis.fitted[rows]).sum())
    first = likeliest(analysis, results.threshold, min(most, len(rows) - lacking))
    title = _("Rows where “{target}” is {no}, those likeliest to be {yes} first")
    table = _in_percent(prediction_table(first, most), title.format(target=analysis.target.name, no=no, yes=yes))
    notes = [*_still_no_notes(results, len(first.rows), len(rows), lacking)]
    if results.layout == "narrow":  # Elsewhere the ranking stands with the confusion table.
        return [ranking_in_words(analysis), *notes, table, *mean_limits_note(table, analysis)]
    features = [feature_table(first, most)] if results.layout == "paged" else []
    return [table, *mean_limits_note(table, analysis), *notes, *features]


def _in_percent(forecasts: ResultTable, title: str) -> ResultTable:
    """Without its last column, whose predicted yes would be taken for the row's actual answer."""
    rows = [[row[0], *(Typeset(percentage(float(cell))) for cell in row[1:-1])] for row in forecasts.rows]
    return ResultTable(forecasts.header[:-1], rows, title)


def _still_no_notes(results: Results, shown: int, count: int, lacking: int) -> Iterator[str]:
    if count > shown:
        yield results.shortened_note(shown, count)
    if lacking:
        yield ngettext(
            "{count:,} of them has no probability, as a feature is blank or unusable.",
            "{count:,} of them have no probability, as a feature is blank or unusable.",
            lacking,
        ).format(count=lacking)


def _counts(confusion: Confusion, no: str, yes: str, number: Callable[[float], Cell]) -> ResultTable:
    predicted = _("predicted {outcome}")
    rows = [
        [yes, number(confusion.true_yes), number(confusion.false_no)],
        [no, number(confusion.false_yes), number(confusion.true_no)],
    ]
    header = [_("actual"), predicted.format(outcome=yes), predicted.format(outcome=no)]
    return ResultTable(header, rows, _("Confusion table"))


def _rates(confusion: Confusion, no: str, yes: str) -> ResultTable:
    names = (
        _("actual {yes} that are found"),
        _("actual {no} that are found"),
        _("predicted {yes} that are right"),
        _("predicted {no} that are right"),
        _("all rows that are right"),
        _("right by always giving the commoner answer"),
    )
    rows: list[list[Cell]] = [
        [explained(key, name.format(yes=yes, no=no)), ThreeDigits(100 * getattr(confusion, key))]
        for key, name in zip(_RATES, names, strict=True)
    ]
    return ResultTable([_("share of rows"), "%"], rows, _("How often it is right"))


def calibration_table(analysis: Analysis) -> ResultTable:
    calibration = analysis.ranking.calibration()
    columns = {
        _("group"): map(str, range(1, len(calibration.rows) + 1)),
        _("rows"): map(round, calibration.rows.tolist()),
        explained("calibration", _("mean probability")): map(ThreeDigits, calibration.predicted),
        explained("calibration", _("actual share")): map(ThreeDigits, calibration.observed),
    }
    return ResultTable.of(columns, _("Calibration"))


def record(results: Results) -> Record:
    ranking, (no, yes) = results.analysis.ranking, outcomes(results.analysis.table, results.analysis.spec)
    confusion = ranking.confusion(results.threshold)
    found = {"yes": yes, "no": no, **asdict(confusion), **{key: getattr(confusion, key) for key in _RATES}}
    found["top_fifth_found"], found["top_fifth_rate"] = ranking.highest(_FIFTH)
    if results.with_diagnostics:
        thresholds, false, true = ranking.roc()
        found["roc"] = record_rows(threshold=thresholds, false_positive_rate=false, true_positive_rate=true)
        found["calibration"] = record_rows(**vars(ranking.calibration()))
    return {"classification": found}
