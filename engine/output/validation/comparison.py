"""Cross-validation in tables: models compared, and a penalty's path."""

from __future__ import annotations

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison
from engine.model.cross_validation import PenaltyPath
from engine.text.glossary import explained
from engine.text.headings import rmse_heading
from engine.text.result_table import Cell, ResultTable
from engine.text.translation import _


def comparison_table(comparison: Comparison) -> ResultTable:
    folds, measure = comparison.folds, comparison.measure
    validated = _("{folds}-fold {measure}") if folds else _("leave-one-out {measure}")
    validated = (_("time-order {measure}") if comparison.ordered_by else validated).format(folds=folds, measure=measure)
    header = [
        _("model"),
        rmse_heading() if measure == "RMSE" else explained("log_loss", measure),
        explained("adjusted", _("adj. R²")),
        explained("aic", "AIC"),
        explained("validated", validated),
    ]
    rows: list[list[Cell]] = [
        [
            ("★ " if comparison.is_best(entry) else "≠ " if entry.remark else "") + entry.name,
            *(entry.errors[0], entry.adjusted_r_squared, entry.aic, entry.errors[1]),
        ]
        for entry in comparison.entries
    ]
    if comparison.entries[comparison.reference].spec.family != "linear":
        header, rows = header[:2] + header[3:], [row[:2] + row[3:] for row in rows]
    return ResultTable(header, rows, _("Models on the same {rows:,} rows").format(rows=comparison.rows))


def comparison_notes(comparison: Comparison) -> list[str]:
    notes = [f"≠ {entry.name}: {entry.remark}" for entry in comparison.entries if entry.remark]
    star = [_("★ predicts best on rows that it was not fitted to.")] * bool(comparison.best)
    if any(entry.spec.searched for entry in comparison.entries):
        star.append(
            _(
                "A searched model's terms were chosen on these same rows, so every figure here flatters it. "
                "Only the error that the search itself quotes allows for that."
            )
        )
    if len({(entry.spec.family, entry.spec.log_target) for entry in comparison.entries}) > 1:
        star.append(_("Errors are in the target's own units. A figure that cannot be compared is left blank."))
    if any(entry.spec.log_target and entry.aic == entry.aic for entry in comparison.entries):
        star.append(_("A log model's AIC is here that of the target itself, not of its logarithm."))
    return star + validation_notes(comparison.ordered_by) + notes


def validation_notes(ordered_by: str | None) -> list[str]:
    note = _("Validated in the order of “{name}”: each period in the later half is predicted from the rows before it.")
    return [note.format(name=ordered_by)] if ordered_by else []


def path_table(analysis: Analysis, path: PenaltyPath) -> ResultTable:
    rows = np.column_stack([path.strengths, path.errors, path.coefficients]).tolist()
    validated = explained("validated" if path.validated_deviance is None else "validated_deviance", path.error_name)
    return ResultTable(
        [explained("strength", "λ"), validated, *analysis.design.encoding.labels],
        rows,
        _("Coefficient path"),
    )
