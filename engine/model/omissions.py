"""Telling the user which rows and terms a fit leaves out, and why."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Flags
from engine.data.parse.marked_cells import on_marked
from engine.data.table import Table
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.spec import ModelSpec
from engine.problems import Problem
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext


def rows_left_out(table: Table, spec: ModelSpec, design: Design) -> Iterator[Problem]:
    rows = np.flatnonzero(design.left_out)
    if not len(rows):
        return
    inputs = design.encoding.inputs
    lacking: dict[str, Flags] = {}
    for source in inputs:
        unusable = ~source.usable(table.column(source.column))
        lacking[source.column_name] = lacking.get(source.column_name, False) | unusable
    if spec.target is not None:
        target = table.column(spec.target)
        lacking[target.name] = lacking.get(target.name, False) | (target.filled & np.isnan(design.target))
    if spec.weights is not None:
        lacking[table.column(spec.weights).name] = ~(table.column(spec.weights).values > 0)
    if spec.cluster is not None:
        lacking.setdefault(table.column(spec.cluster).name, ~table.column(spec.cluster).present)
    names = tuple(name for name, flags in lacking.items() if flags[rows].any())
    yield from on_marked(map(table.named, names))
    message = ngettext(
        "{count:,} row is left out (row {rows}): it has no usable value for {names}.",
        "{count:,} rows are left out (rows {rows}): they have no usable value for {names}.",
        len(rows),
    ).format(count=len(rows), rows=listing(rows + 1), names=listing(quoted(names)))
    requirements = dict.fromkeys(source.requirement for source in inputs if source.column_name in names)
    message = " ".join([message, *filter(None, requirements)])
    brief = _("{count:,} rows lack a usable value and are left out.").format(count=len(rows))
    yield Problem("rows_left_out", message, names, brief=brief if len(names) > 2 and len(rows) > 1 else "")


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
    for term in dependent:
        others = dependencies[term]
        message = _("{name} follows exactly from {others}, so it adds nothing and is dropped.")
        message = message.format(name=names([term]), others=names(others))
        brief = _("{name} follows from other features and is dropped.").format(name=names([term]))
        yield Problem("collinear", message, encoding.columns_of([term, *others]), brief=brief * (len(others) > 1))
