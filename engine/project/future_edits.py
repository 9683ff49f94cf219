"""Editing the future rows that a model over time shows below the data."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.data.calendar.spelling import dated_like
from engine.data.column import Column
from engine.data.computed_columns import recomputed
from engine.data.formula.syntax import inputs
from engine.data.table import Table
from engine.model.series.future import table_with_future
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.project.edits import DeleteRows, Edit, InsertRows, SetCells, Together
from engine.project.project import Project
from engine.text.format import listing, quoted
from engine.text.translation import _


def with_future_rows(table: Table, shown: Table, edit: Edit, spec: ModelSpec | None) -> Edit:
    """`edit` is of the cells of `shown`, which is `table` followed by any future rows."""
    if not (spec and spec.time is not None and spec.periods) or edit == Together(()):
        return edit
    return _AmongFutureRows(shown.part(slice(len(table), None)), edit)


@dataclass(frozen=True, eq=False)
class _AmongFutureRows:
    """The future rows join the table as far as the last one that the edit changes. Rows past them are dated too."""

    future: Table
    edit: Edit

    def apply(self, project: Project) -> tuple[Project, Edit]:
        start, rows = project, len(project.table) + np.arange(len(self.future))
        time = project.model.time if project.model else None
        future = _with_sources(start.table, time, self.future)
        project, remove = InsertRows(rows, future).apply(project)
        project, undo = self.edit.apply(project)
        project, undate = _dating(start, project.table, len(rows)).apply(project)
        changed = np.full(len(rows), len(project.table) > len(start.table) + len(rows))
        for column in project.table.columns:
            if not column.formula:
                old = future.find(column.id)
                before = [""] * len(rows) if old is None else old.listed()
                changed |= np.array(column.take(rows).listed()) != before
        project, restore = DeleteRows(rows[np.flatnonzero(changed).max(initial=-1) + 1 :]).apply(project)
        _check_dated(project.table, time, len(start.table))
        return project, Together((restore, undate, undo, remove))


def _dating(start: Project, table: Table, shown: int) -> Edit:
    """Gives the periods that come next to the rows of `table` past the future rows, unless they have a date."""
    spec, first = start.model, len(start.table) + shown
    if not spec or not spec.periods or spec.time is None or len(table) <= first:
        return Together(())
    joined = int((~target.filled).sum()) if (target := start.table.find(spec.target)) else 0
    longer = table_with_future(start.table, replace(spec, periods=joined + len(table) - len(start.table)))
    further = _with_sources(start.table, spec.time, longer.part(slice(first, len(table))))
    undated, edits = ~table.column(spec.time).filled[first : first + len(further)], []
    for column in further.columns:
        blank = ~table.column(column.id).filled[first : first + len(further)]
        if not column.formula and len(places := np.flatnonzero(undated & blank & column.filled)):
            edits.append(SetCells(first + places, column.take(places)))
    return Together(tuple(edits))


def _with_sources(table: Table, time: int | None, future: Table) -> Table:
    """With the cells from which a computed time column gets its dates, where they step evenly with those dates."""
    if not (column := table.find(time)) or not column.formula:
        return future
    dates, filled = future.column(column.id).values, future
    known = np.flatnonzero(column.present)
    ends = known[[column.values[known].argmin(), column.values[known].argmax()]]
    for source in _sources(table, column):
        if source.kind != "text" and not future.column(source.id).filled.any():
            slope = np.diff(source.values[ends]) / np.diff(column.values[ends])
            values = source.values[ends[1]] + slope * (dates - column.values[ends[1]])
            filled = filled.with_column(dated_like(source, values.round(9)))
    return filled if np.array_equal(recomputed(filled).column(column.id).values, dates) else future


def _sources(table: Table, column: Column) -> list[Column]:
    """The typed columns that it is computed from, or else itself."""
    if not column.formula:
        return [column]
    read = (each for each in table.columns if each.name in inputs(column.formula))
    return [source for each in read for source in _sources(table, each)]


def _check_dated(table: Table, time: int | None, first: int) -> None:
    """A value in a row that has lost its date would reach no forecast. The date's own cells can always be typed."""
    if (column := table.find(time)) and column.formula and not column.present[first:].all():
        sources = _sources(table, column)
        if not np.logical_or.reduce([each.filled[first:] for each in (column, *sources)]).all():
            message = _("“{name}” is computed, so a future row needs its {sources} first.")
            names = listing(quoted(dict.fromkeys(source.name for source in sources)))
            raise Refusal("undated_future", message.format(name=column.name, sources=names))
