"""What the marks in the table mean, in words."""

from html import escape

import numpy as np

from engine.analysis.analysis import Analysis
from engine.data.column import KIND_NAMES, Column
from engine.data.computed_columns import formula_error
from engine.data.parse.marked_cells import explanation_of
from engine.data.parse.missing_codes import written
from engine.data.table import Table
from engine.text.format import listing, quoted
from engine.text.translation import _


def tooltip(lines: list[str]) -> str | None:
    """Qt takes a tooltip for markup if it looks like any, so such a one is escaped to stay as it was written."""
    text = "\n".join(line if len(line) < 600 else line[:600] + "…" for line in lines if line)
    return f'<p style="white-space:pre-wrap">{escape(text)}</p>' if {"<", "&"} & set(text) else text or None


def about_unread(column: Column, row: int, text: str) -> str:
    if why := explanation_of(column, row):
        return why + "\n" + _("It is left out until you choose a reading, or type it anew.")
    message = _("“{text}” is not a date.") if column.kind == "date" else _("“{text}” is not a number.")
    return message.format(text=text[:100]) + " " + _("Correct it, or change the column's type.")


def about_missing(text: str) -> str:
    return _("“{text}” stands for a missing value.").format(text=text)


def about_future() -> str:
    return _("A future period, which is not in your data. Typing into it adds it to the table.")


def about_row(state: str, row: int, analysis: Analysis | None) -> str:
    if state == "left_out" and analysis:
        design = analysis.design
        sources = zip(design.encoding.inputs, design.inputs, strict=True)
        names = [source.name for source, values in sources if np.isnan(values[row])]
        if not names:
            lacking = None if np.isnan(design.target[row]) else analysis.table.find(analysis.spec.weights)
            names = [(analysis.target if lacking is None else lacking).name]
        return _("This row is left out: it has no usable value for {names}.").format(names=listing(quoted(names)))
    if state == "forecast" and analysis and row in analysis.samples:
        return _("The forecasts give the “{name}” that goes with each target.").format(
            name=analysis.design.encoding.inputs[0].name
        )
    if state == "forecast" and analysis:
        forecasts = analysis.forecasts
        if forecasts.unseen[place := forecasts.places_of(row)]:
            return _("There is no forecast: no fitted row has this row's category.")
        if forecasts.extrapolated[place]:
            return _("This forecast is an extrapolation: the row lies beyond the fitted rows.")
    return {
        "excluded": _("This row is excluded from the fit."),
        "filtered": _("This row does not meet the filter, so it is excluded from the fit."),
        "held_out": _("This row is held out: the model is tested on it, and not fitted to it."),
        "forecast": _("The target is blank, so this row gets a forecast."),
        "future": _("It gets a forecast once its features are filled in.") if analysis else "",
    }.get(state, "")


def about_column(table: Table, column: Column, part: str) -> list[str]:
    parts = {"target": _("The target: the model predicts it."), "feature": _("A feature: the model predicts from it.")}
    lines = [f"{column.name} ({_(KIND_NAMES[column.kind])})", parts.get(part, "")]
    if codes := column.convention.missing_codes:
        lines.append(_("Missing-value codes: {codes}").format(codes=listing(list(map(written, codes)))))
    if column.formula:
        lines += [_("Computed as {formula}").format(formula=column.formula), formula_error(table, column.formula)]
    return lines
