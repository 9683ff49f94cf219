"""Keeping computed columns in step with their inputs."""

from __future__ import annotations

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from engine.arrays import Ints
from engine.data.column import Column
from engine.data.formula.evaluate import evaluate
from engine.data.formula.syntax import inputs, with_renamed_column
from engine.data.table import Table
from engine.problems import Refusal
from engine.text.format import listing, quoted
from engine.text.translation import _


def dependency_order(table: Table) -> list[Column]:
    """The computed columns, each after those that it reads."""
    computed = {column.name: column for column in table.columns if column.formula}
    try:
        order = list(TopologicalSorter({name: inputs(c.formula) for name, c in computed.items()}).static_order())
    except CycleError as error:
        circle = error.args[1][1:]
        message = _("A column cannot be computed from itself, and this formula goes round in a circle: {names}.")
        raise Refusal("formula_cycle", message.format(names=listing(quoted(circle))), tuple(circle)) from None
    return [computed[name] for name in order if name in computed]


def recomputed(table: Table, changed: set[str] | None = None, rows: Ints | None = None) -> Table:
    """The table after the columns so named, or all, have changed in these rows, or in all."""
    stale = set(table.names if changed is None else changed)
    for column in dependency_order(table):
        reads = inputs(column.formula)
        if column.name not in stale and not reads & stale:
            continue
        stale.add(column.name)
        sources = [source if rows is None else source.take(rows) for source in table.columns if source.name in reads]
        length = len(table if rows is None else rows)
        try:
            cells = evaluate(column.formula, sources, length)
        except Refusal:  # `formula_error` says why.
            cells = Column(0, "", np.full(length, np.nan))
        if rows is None:
            table = table.with_column(replace(column, values=cells.values, typed=cells.typed, kind=cells.kind))
        else:
            table = table.with_column(column.with_cells(rows, cells))
    return table


def formula_error(table: Table, formula: str) -> str:
    """The error of a formula that became invalid when an input changed its type, or "" if it is valid."""
    reads = inputs(formula)
    try:
        evaluate(formula, [column.head(0) for column in table.columns if column.name in reads], 0)
    except Refusal as refusal:
        return refusal.problem.message
    return ""


def dependents(table: Table, name: str) -> list[Column]:
    return [column for column in table.columns if name in inputs(column.formula)]


def tied_by_formulas(table: Table, name: str) -> set[str]:
    """The columns that this one is computed from, and all that are computed from it or from those."""
    reads = {column.name: inputs(column.formula) for column in table.columns if column.formula}
    tied = {name}
    while more := {source for known in tied for source in reads.get(known, ())} - tied:
        tied |= more
    while more := {computed for computed, sources in reads.items() if sources & tied} - tied:
        tied |= more
    return tied - {name}


def rename_in_formulas(table: Table, old: str, new: str) -> Table:
    for column in dependents(table, old):
        table = table.with_column(replace(column, formula=with_renamed_column(column.formula, old, new)))
    return replace(table, filter=with_renamed_column(table.filter, old, new))
