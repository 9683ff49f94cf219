"""Why a row's forecast or solution is missing or doubtful: a few words beside the row, and a problem for each kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column
from engine.data.parse.cells import unreadable
from engine.data.table import Table
from engine.model.design import Design
from engine.model.families.generalised import Binomial
from engine.model.fit import Fit
from engine.model.prediction.forecasts import Forecasts, block_slices
from engine.model.prediction.solving import Solutions
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis
from engine.problems import Problem, Remedy
from engine.text.format import listing, quoted
from engine.text.translation import N_, _, ngettext

_REMARKS = {
    "ragged_row": N_("wrong number of cells"),
    "no_lag": N_("no row above"),
    "no_period": N_("no period"),
    "no_earlier": N_("no earlier period"),
    "blank": N_("blank"),
    "unreadable": N_("unreadable"),
    "not_positive": N_("not above 0"),
    "unseen_category": N_("unseen category"),
    "no_answer": N_("no answer"),
    "several_answers": N_("several answers"),
    "filled": N_("blank, filled"),
    "other_level": N_("taken as other levels"),
    "readings_disagree": N_("readings disagree"),
    "near_zero": N_("not distinguishable from 0"),
    "extrapolation": N_("extrapolation"),
    "negative": N_("below 0"),
    "no_limits": N_("no limits"),
    "no_weight": N_("no weight"),
}
"""By code, the gravest first."""
_MOST_NAMED = 6
_MOST_COMPARED = 1000
"""Among so many rows, those of one name count once."""


@dataclass(frozen=True, eq=False)
class Mark:
    code: str
    flags: Flags
    """The rows that have it."""
    column: str = ""
    reading: str = ""
    """What the model calls the value, if not by the column's name."""
    levels: tuple[str, ...] = ()
    """For an unseen category, those that the fitted rows have."""

    @property
    def name(self) -> str:
        return self.reading or self.column

    @property
    def remark(self) -> str:
        words = _(_REMARKS[self.code])
        return _("{remark}: {detail}").format(remark=words, detail=self.name) if self.column else words


def in_order(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Those that some row has, the gravest first."""
    return tuple(sorted((mark for mark in marks if mark.flags.any()), key=lambda mark: [*_REMARKS].index(mark.code)))


def cell_marks(basis: Basis, cells: Column, values: Floats) -> list[Mark]:
    """Why the model could not use some cells, or took something in their place. `values` is what it read."""
    marks = _substitute_marks(basis, basis.substituted(cells))
    if not (lacking := np.isnan(values)).any():
        return marks
    typos, present, name = unreadable(cells), basis.lagged(cells.present, False), basis.name
    return [
        *marks,
        Mark("no_lag", basis.lagged(np.zeros(len(values), bool), True), cells.name, name),
        Mark("blank", lacking & basis.lagged(~cells.present & ~typos, False), cells.name, name),
        Mark("unreadable", basis.lagged(typos, False), cells.name, name),
        Mark("unseen_category" if basis.levels else "not_positive", lacking & present, cells.name, name, basis.levels),
    ]


def _substitute_marks(basis: Basis, flags: Flags) -> list[Mark]:
    return [Mark("other_level" if basis.levels else "filled", flags, basis.column_name, basis.name)]


def forecast_marks(design: Design, fit: Fit, forecasts: Forecasts) -> tuple[Mark, ...]:
    """For the design's own rows with a blank target, whose features are all filled in."""
    rows = forecasts.rows
    marks = [
        Mark("unseen_category", np.isnan(values[rows]), basis.column_name, basis.name, basis.levels)
        for basis, values in zip(design.encoding.inputs, design.inputs, strict=True)
    ]
    if design.weights is not None and not isinstance(fit.family, Binomial):
        marks.append(Mark("no_weight", ~(design.weights[rows] > 0)))
    for index, flags in design.substituted.items():
        marks += _substitute_marks(design.encoding.inputs[index], flags[rows])
    marks += negative_marks(design, fit, design.inputs, forecasts)
    return in_order([*marks, *extrapolation_marks(design, design.inputs, rows, forecasts.extrapolated)])


def negative_marks(design: Design, fit: Fit, inputs: Sequence[Floats], forecasts: Forecasts) -> list[Mark]:
    """Where the target is always positive, as a price is. An extrapolation has been marked already.

    A row is marked with the feature whose terms take it furthest below the forecast of the average row.
    """
    places = np.flatnonzero((forecasts.values < 0) & ~forecasts.extrapolated)
    if not (len(places) and inputs and design.target[design.rows].min() > 0):
        return []
    encoding, causes = design.encoding, np.full(len(forecasts.values), -1)
    shares = np.zeros((len(inputs), len(encoding.terms)))
    for place, term in enumerate(encoding.terms):
        for factor in term.factors:
            shares[factor.input, place] = fit.coefficients[place] / len(term.factors)
    for these in block_slices(len(places)):
        rows = forecasts.rows[places[these]]
        matrix = encoding.matrix([values[rows] for values in inputs], len(rows))
        causes[places[these]] = (shares @ (matrix - fit.moments.means[:, None])).argmin(axis=0)
    return [
        Mark("negative", causes == index, encoding.inputs[index].column_name) for index in np.unique(causes[places])
    ]


def extrapolation_marks(design: Design, inputs: Sequence[Floats], rows: Ints, extrapolated: Flags) -> list[Mark]:
    """One for each feature that is out of its fitted range, and one for rows that are unusual only as a whole."""
    marks, unexplained, places = [], extrapolated.copy(), rows[extrapolated]
    for index, basis in enumerate(design.encoding.inputs) if len(places) else ():
        flags = extrapolated.copy()
        flags[extrapolated] = design.beyond_range(index, inputs[index][places])
        marks.append(Mark("extrapolation", flags, basis.column_name, basis.name))
        unexplained &= ~flags
    return [*marks, Mark("extrapolation", unexplained)]


def solution_marks(solutions: Solutions, complete: Flags, has_band: Flags) -> list[Mark]:
    counts = solutions.counts
    return [
        Mark("no_answer", complete & (counts == 0)),
        Mark("several_answers", counts > 1),
        Mark("no_limits", has_band & (counts == 1) & np.isnan(solutions.low)),
    ]


def mark_problems(
    marks: Sequence[Mark], name_rows: Callable[[Ints], Sequence[object]], table: Table, spec: ModelSpec
) -> Iterator[Problem]:
    """`name_rows` gives what to call the rows at some places of the marks' flags."""
    for code in dict.fromkeys(mark.code for mark in marks):
        alike = [mark for mark in marks if mark.code == code]
        places = np.flatnonzero(np.logical_or.reduce([mark.flags for mark in alike]))
        names = tuple(dict.fromkeys(mark.column for mark in alike if mark.column))
        readings = dict.fromkeys(mark.name for mark in alike if mark.column)
        named = [*dict.fromkeys(name_rows(places[:_MOST_COMPARED])), *places[_MOST_COMPARED:].tolist()]
        rows = listing(named, min(_MOST_NAMED, len(named) - len(places[_MOST_COMPARED:])))
        message = _message(code, len(named))
        if code == "extrapolation" and spec.time is not None:
            message = _(
                "The plan for {rows} lies beyond what the history has seen. "
                "The forecast assumes that its effect carries on, which the limits do not allow for."
            )
        message = message.format(rows=rows, names=listing(quoted(readings)))
        if levels := alike[0].levels:
            message += " " + _("The fitted rows have {levels}.").format(levels=listing(quoted(levels)))
        remedies = tuple(
            Remedy(_("Leave out “{name}”").format(name=name), spec.without(table.named(name).id))
            for name in names[:2]
            if code == "negative" and len(spec.features) > 1
        )
        yield Problem(code, message, names, "note" if code in ("no_weight", "near_zero") else "warning", remedies)


def _message(code: str, count: int) -> str:
    return {
        "ragged_row": ngettext(
            "Row {rows} has no result: it has more or fewer cells than the header.",
            "Rows {rows} have no result: they have more or fewer cells than the header.",
            count,
        ),
        "no_lag": ngettext(
            "Row {rows} has no result: {names} comes from rows above it in the same file. Begin with earlier rows.",
            "Rows {rows} have no result: {names} comes from rows above them in the same file. Begin with earlier rows.",
            count,
        ),
        "no_period": ngettext(
            "Row {rows} has no forecast: its {names} is blank, unreadable, or a day that is closed in the history.",
            "Rows {rows} have no forecast: their {names} is blank, unreadable, or a day that is closed in the history.",
            count,
        ),
        "no_earlier": ngettext(
            "Row {rows} has no forecast: {names} needs an earlier period that neither table has.",
            "Rows {rows} have no forecast: {names} needs earlier periods that neither table has.",
            count,
        ),
        "filled": ngettext(
            "Row {rows} has no value of {names}, so the fitted rows' mean is used. Intervals do not allow for that.",
            "Rows {rows} lack a value of {names}, so the fitted rows' mean is used. Intervals do not allow for that.",
            count,
        ),
        "other_level": ngettext(
            "Row {rows} has a rare, new or blank {names}. It counts as the pooled levels, or else as the average.",
            "Rows {rows} have a rare, new or blank {names}. They count as the pooled levels, or else as the average.",
            count,
        ),
        "blank": ngettext(
            "Row {rows} has no result: it has no value of {names}.",
            "Rows {rows} have no result: each lacks a value of {names}.",
            count,
        ),
        "unreadable": ngettext(
            "Row {rows} has no result: its {names} cannot be read like the fitted rows'.",
            "Rows {rows} have no result: their {names} cannot be read like the fitted rows'.",
            count,
        ),
        "not_positive": ngettext(
            "Row {rows} has no result: its {names} is not above 0, and so has no logarithm.",
            "Rows {rows} have no result: their {names} is not above 0, and so has no logarithm.",
            count,
        ),
        "unseen_category": ngettext(
            "Row {rows} has no forecast: no fitted row has its value of {names}.",
            "Rows {rows} have no forecast: no fitted row has their value of {names}.",
            count,
        ),
        "no_answer": ngettext(
            "Row {rows} has no answer: no one value leads to its target.",
            "Rows {rows} have no answer: no one value leads to their target.",
            count,
        ),
        "several_answers": ngettext(
            "Row {rows} has several answers. One is chosen only if it alone lies within the fitted range.",
            "Rows {rows} have several answers. One is chosen only if it alone lies within the fitted range.",
            count,
        ),
        "extrapolation": ngettext(
            "Row {rows} lies beyond the fitted rows, in a value or in its combination of values. Its forecast assumes "
            "that the pattern carries on, which the interval does not allow for.",
            "Rows {rows} lie beyond the fitted rows, in a value or in their combination of values. Their forecasts "
            "assume that the pattern carries on, which the intervals do not allow for.",
            count,
        ),
        "readings_disagree": _(
            "Rows of one name differ by much more than the fitted rows scatter, so they are not averaged: {rows}."
        ),
        "near_zero": _("The limits include 0, so the answer cannot be told from 0 for: {rows}."),
        "negative": ngettext(
            "Row {rows} has a negative forecast, though the target is always positive in the data. "
            "Its {names} pulls it down the most.",
            "Rows {rows} have negative forecasts, though the target is always positive in the data. "
            "They are pulled down the most by {names}.",
            count,
        ),
        "no_limits": ngettext(
            "Row {rows} has no limits: the fit is too uncertain to rule out values far from its answer.",
            "Rows {rows} have no limits: the fit is too uncertain to rule out values far from their answers.",
            count,
        ),
        "no_weight": _("A forecast needs a weight of its own to get a prediction interval (row {rows})."),
    }[code]
