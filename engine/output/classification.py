"""A yes/no model's answers at a threshold: the confusion table and its rates, as tables and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict

from engine.analysis.analysis import Analysis
from engine.model.assessment.ranking import Confusion
from engine.model.target import outcomes
from engine.output.records import Record, record_rows
from engine.output.results import Results
from engine.text.format import figure, in_sequence, quoted
from engine.text.glossary import explained
from engine.text.result_table import Cell, ResultTable, ThreeDigits
from engine.text.translation import _

_RATES = "sensitivity", "specificity", "precision", "negative_predictive_value", "accuracy", "baseline"


def confusion_parts(analysis: Analysis, threshold: float) -> tuple[ResultTable, ResultTable, str]:
    """The counts, the rates and a note. Quick at any size, once the analysis has its ranking."""
    confusion, (no, yes) = analysis.ranking.confusion(threshold), quoted(outcomes(analysis.table, analysis.target))
    note = _(
        "A row is predicted as {yes} where its probability is at least {threshold}. These are the fitted rows; on new "
        "rows the model usually does a little worse."
    ).format(yes=yes, threshold=figure(threshold))
    weighted = analysis.design.weights is not None
    if weighted:
        note = in_sequence([note, _("Each row counts by its weight.")])
    return _counts(confusion, no, yes, float if weighted else round), _rates(confusion, no, yes), note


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
    ranking, (no, yes) = results.analysis.ranking, outcomes(results.analysis.table, results.analysis.target)
    confusion = ranking.confusion(results.threshold)
    found = {"yes": yes, "no": no, **asdict(confusion), **{key: getattr(confusion, key) for key in _RATES}}
    if results.with_diagnostics:
        thresholds, false, true = ranking.roc()
        found["roc"] = record_rows(threshold=thresholds, false_positive_rate=false, true_positive_rate=true)
        found["calibration"] = record_rows(**vars(ranking.calibration()))
    return {"classification": found}
