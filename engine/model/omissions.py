"""Telling the user which rows and terms a fit leaves out, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.column import Column
from engine.data.parse.marked_cells import on_marked
from engine.data.table import Table
from engine.model.design import Design, fill_remedy
from engine.model.encoding import Encoding
from engine.model.fit import Fit
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark, Category
from engine.model.terms.layout import inputs_for
from engine.problems import Problem, Remedy
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _, ngettext

_COSTLY_SHARE = 0.1
"""Of the rows that could be fitted. Where blanks cost so many, filling them is offered."""
_CALIBRATION_R_SQUARED = 0.98


def rows_to_solve(design: Design, feature: Column) -> Ints:
    """Those that have a target and are not fitted, and in which the feature is blank."""
    return np.flatnonzero(design.left_out & np.isfinite(design.target) & ~feature.filled)


def are_samples(rows: Ints, design: Design, fit: Fit) -> bool:
    """Whether rows that lack the only feature are a calibration's unknown samples, and not gaps in the data."""
    return bool(len(rows)) and bool(rows[0] > design.rows.max() or fit.r_squared >= _CALIBRATION_R_SQUARED)


def rows_left_out(table: Table, spec: ModelSpec, design: Design, samples: Ints) -> Iterator[Problem]:
    inputs, left_out = design.encoding.inputs, design.left_out.copy()
    if len(samples):
        message = ngettext(
            "The fit leaves out row {rows}, which has no “{name}”. The forecasts solve for it.",
            "The fit leaves out rows {rows}, which have no “{name}”. The forecasts solve for it.",
            len(samples),
        ).format(rows=listing(samples + 1), name=inputs[0].name)
        yield Problem("rows_left_out", message, (inputs[0].column_name,), "note")
        left_out[samples] = False
    yield from _left_out_by_lags(table, spec, inputs, left_out)
    if left_out.any():
        yield from _left_out_by_values(table, spec, design, np.flatnonzero(left_out))


def _left_out_by_lags(table: Table, spec: ModelSpec, inputs: Sequence[Basis], left_out: Flags) -> Iterator[Problem]:
    """The rows that it accounts for are cleared in `left_out`."""
    furthest = max(inputs, key=lambda source: source.lag, default=None)
    if furthest and furthest.earlier is not None:
        if count := int(np.count_nonzero(unreached := left_out & (furthest.earlier < 0))):
            message = ngettext(
                "{count:,} row is left out: {name} needs an earlier period that the table lacks.",
                "{count:,} rows are left out: {name} needs earlier periods that the table lacks.",
                count,
            ).format(count=count, name=furthest.name)
            yield Problem("first_rows_left_out", message, (furthest.column_name,), "note")
            left_out &= ~unreached
    elif furthest and left_out[: furthest.lag].any():
        message = ngettext(
            "The first row is left out: {name} needs a row above it.",
            "The first {count:,} rows are left out: {name} needs so many rows above.",
            furthest.lag,
        ).format(count=furthest.lag, name=furthest.name)
        yield Problem("first_rows_left_out", message, (furthest.column_name,), "note")
        left_out[: furthest.lag] = False
    for source in inputs if table.set_aside is not None else ():
        reading = left_out & source.lagged(table.held_out, False)
        if source.column == spec.target and (count := int(np.count_nonzero(reading))):
            message = ngettext(
                "{count:,} row is left out: its {name} is a held-out row's target.",
                "{count:,} rows are left out: their {name} is a held-out row's target.",
                count,
            ).format(count=count, name=source.name)
            yield Problem("lag_held_out", message, (source.column_name,), "note")
            left_out &= ~reading


def _left_out_by_values(table: Table, spec: ModelSpec, design: Design, rows: Ints) -> Iterator[Problem]:
    inputs = design.encoding.inputs
    unusable = [source for source in inputs if not source.usable(table.column(source.column))[rows].all()]
    unusable = [source for source in unusable if not isinstance(source, BlankMark)]
    if time := table.find(spec.time):  # A closed day has no period, but what it lacks is the target.
        others = rows[~(time.present & np.isnan(design.observed))[rows]]
        unusable = [source for source in unusable if not (source.of_time and source.usable(time)[others].all())]
    roles = []
    if (target := table.find(spec.target)) and (target.filled[rows] & np.isnan(design.target[rows])).any():
        roles.append(target.name)
    if (weights := table.find(spec.weights)) and not (weights.values[rows] > 0).all():
        roles.append(weights.name)
    if (cluster := table.find(spec.cluster)) and not cluster.present[rows].all():
        roles.append(cluster.name)
    names = [*dict.fromkeys([*(source.column_name if source.of_time else source.name for source in unusable), *roles])]
    columns = tuple(dict.fromkeys([*(source.column_name for source in unusable), *roles]))
    yield from on_marked(map(table.named, columns))
    message = ngettext(
        "{count:,} row is left out (row {rows}): it has no usable value for {names}.",
        "{count:,} rows are left out (rows {rows}): they have no usable value for {names}.",
        len(rows),
    ).format(count=len(rows), rows=listing(rows + 1), names=listing(quoted(names)))
    refused = (source for source in unusable if source.refused(table.column(source.column))[rows].any())
    sentences = [message, *dict.fromkeys(source.requirement for source in refused)]
    remedies: tuple[Remedy, ...] = ()
    if target and any(s.column == target.id and s.lagged(~target.filled, False)[rows].any() for s in unusable):
        sentences.append(_("A forecast is not used as a lag of the target."))
    if (kept := _kept_by_filling(table, spec, design)) > 1 and kept >= _COSTLY_SHARE * (kept + len(design.rows)):
        advice = with_options(_("Filling and marking the blanks (--missing fill) would keep {count:,} of them."))
        sentences.append(advice.format(count=kept))
        remedies = (fill_remedy(spec),)
    brief = _("{count:,} rows lack a usable value and are left out.").format(count=len(rows))
    message = " ".join(filter(None, sentences))
    yield Problem(
        "rows_left_out", message, columns, remedies=remedies, brief=brief * (len(names) > 2 and len(rows) > 1)
    )


def _kept_by_filling(table: Table, spec: ModelSpec, design: Design) -> int:
    """How many more rows would be fitted."""
    kept = design.left_out & ~np.isnan(design.target)
    if spec.time is not None:
        kept &= table.column(spec.time).present
    for source in inputs_for(table, replace(spec, missing="fill")):
        kept &= source.usable(table.column(source.column))
    for column in filter(None, map(table.find, (spec.weights, spec.exposure))):
        kept &= column.values > 0
    if cluster := table.find(spec.cluster):
        kept &= cluster.present
    return int(kept.sum()) if spec.missing == "drop" else 0


def terms_dropped(design: Design, fit: Fit) -> Iterator[Problem]:
    encoding, moments, dependencies = design.encoding, fit.moments, fit.factorisation.dependencies
    dropped = [term for term in dependencies if term not in fit.free]
    constant = [term for term in dropped if not moments.spreads[term] and (fit.intercept or not moments.means[term])]
    dependent = [term for term in dropped if term not in constant]

    def names(terms: list[int]) -> str:
        return listing(quoted(encoding.labels[term] for term in terms))

    if constant:
        message = ngettext(
            "{names} is the same in every row used, so it is dropped.",
            "{names} are each the same in every row used, so they are dropped.",
            len(constant),
        )
        yield Problem("constant", message.format(names=names(constant)), encoding.columns_of(constant))
    for source in encoding.inputs:
        if len(source.levels) == 1 and fit.intercept:
            message = _("{names} is the same in every row used, so it is dropped.")
            yield Problem("constant", message.format(names=listing(quoted([source.name]))), (source.column_name,))
    if dependent and len(fit.factorisation.kept) == fit.count:
        message = _(
            "There are only {rows:,} usable rows for {terms:,} terms, so {names} had to be dropped, and the rest fit "
            "any data perfectly. Add rows or use fewer features."
        ).format(rows=fit.count, terms=len(encoding.terms), names=names(dependent))
        columns = [*dependent, *(other for term in dependent for other in dependencies[term])]
        yield Problem("collinear", message, encoding.columns_of(columns))
        return
    marks = repeated_blank_marks(encoding, fit)
    for term in (term for term in dependent if term not in marks):
        others = dependencies[term]
        message = _("{name} follows exactly from {others}, so it adds nothing and is dropped.")
        message = message.format(name=names([term]), others=names(others))
        brief = _("{name} follows from other features and is dropped.").format(name=names([term]))
        yield Problem("collinear", message, encoding.columns_of([term, *others]), brief=brief * (len(others) > 1))


def repeated_blank_marks(encoding: Encoding, fit: Fit) -> list[int]:
    """The terms that are dropped only because columns are blank in the same rows. There is nothing to mend."""
    return [
        term
        for term, others in fit.factorisation.dependencies.items()
        if term not in fit.free
        and fit.moments.spreads[term]
        and all(_marks_blanks(encoding, each) for each in (term, *others))
    ]


def _marks_blanks(encoding: Encoding, term: int) -> bool:
    functions = ((encoding.inputs[factor.input], factor.part) for factor in encoding.terms[term].factors)
    return any(
        isinstance(basis, BlankMark) or (isinstance(basis, Category) and basis.contents[part] is None)
        for basis, part in functions
    )
