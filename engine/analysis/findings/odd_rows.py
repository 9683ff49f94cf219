"""Rows that lie far from the rest, and what they do to the fit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.prediction.labels import label_column
from engine.arrays import Floats, Ints
from engine.data.column import Convention, plain_texts
from engine.data.units import unit_of
from engine.model.influence import weighted_rows
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetExcluded
from engine.project.project import Project
from engine.text.format import figure, listing, one_line, percentage, with_note
from engine.text.translation import _, ngettext


def without_rows(analysis: Analysis, indices: Ints) -> Analysis | None:
    if not len(indices):
        return analysis
    table = SetExcluded(analysis.design.rows[indices], True).apply(Project(analysis.table))[0].table
    with suppress(Refusal):
        return analyse(table, analysis.spec)
    return None


def outlier_findings(analysis: Analysis, indices: Ints, in_this_fit: bool = True) -> Iterator[Problem]:
    if len(indices) == 1 and in_this_fit and (moves := _moves(analysis, indices)) is not None:
        yield _outlier_finding(analysis, int(indices[0]), moves)
    elif len(rows := analysis.design.rows[indices]):
        message = ngettext(
            "Row {rows} lies far from the pattern of the others. Check it for a slip.",
            "Rows {rows} lie far from the pattern of the others. Check them for slips.",
            len(rows),
        )
        message = message.format(rows=listing(rows + 1, most=len(rows)))
        brief = _("{count:,} rows lie far from the rest. Check them for slips.").format(count=len(rows))
        sizes = np.abs(analysis.diagnostics.influence.standardised[indices])
        yield _listing_rows(analysis, brief if len(rows) > 4 else message, rows[np.argsort(-sizes)])


def _listing_rows(analysis: Analysis, brief: str, rows: Ints) -> Problem:
    """With a line for each row."""
    lines = [_("{row}: {actual}, expected {fitted}.").format(**fields) for fields in _actual_and_fitted(analysis, rows)]
    return Problem("odd_row", "\n".join([brief, *lines]), remedies=(_excluding(np.sort(rows)),), brief=brief)


def _actual_and_fitted(analysis: Analysis, rows: Ints) -> Iterator[dict[str, str]]:
    """In the target's own units. A row's number comes with the id or name by which it is known."""
    table, target = analysis.table, analysis.target
    in_model = {table.column(column).name for column in analysis.spec.columns}
    label = label_column(table, analysis.design.rows, table, in_model, target.name)
    for row in rows.tolist():
        name, actual, fitted = _("Row {row}").format(row=row + 1), target.text(row), float(analysis.fitted[row])
        if label and label.text(row) not in ("", str(row + 1)):
            name = with_note(name, one_line(f"{label.name} {label.text(row)}"))
        if analysis.spec.family == "logistic":
            expected = _("a chance of {chance} for “{outcome}”").format(
                chance=percentage(fitted), outcome=analysis.outcome
            )
        elif analysis.predicted_kind == "date":
            expected = str(plain_texts(np.array([fitted]), "date", Convention())[0])
        elif unit_of(target) == "%":
            expected = percentage(fitted)
        else:
            digits = _digits_apart(observed := float(target.values[row]), fitted)
            actual, expected = figure(observed, digits + 2), figure(fitted, digits)
        yield {"row": name, "actual": actual, "fitted": expected}


def _digits_apart(one: float, other: float) -> int:
    return next((count for count in range(3, 15) if figure(one, count - 1) != figure(other, count - 1)), 15)


def _excluding(rows: Ints) -> Remedy:
    label = _("Exclude row {row}").format(row=rows[0] + 1) if len(rows) == 1 else _("Exclude these rows")
    return Remedy(label, SetExcluded(rows, True))


def _moves(analysis: Analysis, index: Ints) -> Floats | None:
    """How far the coefficients fall without this one row; None if the same terms cannot then be fitted."""
    fit, design, influence = analysis.fit, analysis.design, analysis.diagnostics.influence
    if analysis.spec.family != "linear":
        rest = without_rows(analysis, index)
        same = rest and rest.design.encoding.keys == design.encoding.keys
        return fit.coefficients - rest.fit.coefficients if rest and same else None
    # DFBETA is (XᵀX)⁻¹·x·e / (1 − h).
    coordinates = weighted_rows(design, fit, design.block(design.rows[index]))[0][:, 0]
    moves = np.zeros(len(fit.coefficients))
    moves[fit.free] = (
        fit.factorisation.inverse @ coordinates * (influence.residuals[index] / (1 - influence.leverages[index]))
    )
    return moves


def _outlier_finding(analysis: Analysis, index: int, moves: Floats) -> Problem:
    fit, design, influence = analysis.fit, analysis.design, analysis.diagnostics.influence
    rows = design.rows[[index]]
    if influence.cooks_distances[index] < 0.2:
        message = _(
            "{row} is much further from the fit than the rest: “{target}” is {actual}, where the model expects "
            "{fitted}. Check it for a slip."
        )
        message = message.format(target=analysis.target.name, **next(_actual_and_fitted(analysis, rows)))
        return Problem("odd_row", message, remedies=(_excluding(rows),))
    term = int(np.abs(moves * fit.deviations).argmax())
    now, without = fit.coefficients[term], fit.coefficients[term] - moves[term]
    share = abs(moves[term] / without) if abs(moves[term]) < abs(without) else 1.0
    if 0.01 < share < 1:
        message = _(
            "Row {row} alone moves the coefficient of “{name}” by {share:.0%}, from {without} to {now}. "
            "Check it for a slip."
        )
    else:
        message = _("Row {row} alone moves the coefficient of “{name}” from {without} to {now}. Check it for a slip.")
    digits = _digits_apart(without, now)
    message = message.format(
        row=rows[0] + 1,
        name=design.encoding.labels[term],
        share=share,
        without=figure(without, digits),
        now=figure(now, digits),
    )
    return _listing_rows(analysis, message, rows)
