"""Reshaping and filling from above, as edits that the table remembers for Reload."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.column import Column, DateOrder, digest
from engine.data.fill import filled_from_above, used_rows
from engine.data.period_layout import LAYOUT_CODES, fitting_reshape
from engine.data.read.notes import on_unsettled
from engine.data.reshape import CANNOT_RESHAPE, no_periods, reshaped
from engine.data.table import Reshape, Reshaping, Table
from engine.model.default_model import choose_model, switched_to_time, time_columns, varies
from engine.problems import Problem, Refusal
from engine.project.edits import Edit, SetCells, SetModel, SetPinned, SetTable, Together
from engine.project.open import new_project
from engine.project.project import Project
from engine.project.source import Opened
from engine.text.format import listing, quoted
from engine.text.translation import _


@dataclass(frozen=True)
class SetFilledColumns:
    columns: tuple[int, ...]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        table = project.table
        return replace(project, table=replace(table, filled=self.columns)), SetFilledColumns(table.filled)


def fill_blanks(table: Table, ids: Collection[int]) -> Edit:
    """Give each blank cell of these columns the value above it."""
    used, edits = used_rows(table), list[SetCells]()
    for column in map(table.column, ids):
        full = filled_from_above(column, used)
        if not column.formula and len(rows := np.flatnonzero(full.filled & ~column.filled)):
            edits.append(SetCells(rows, full.take(rows)))
    if not edits:
        raise Refusal("nothing_to_fill", _("The selected columns have no blank cell under a filled one."))
    return Together((*edits, SetFilledColumns(tuple(sorted({*table.filled, *(edit.cells.id for edit in edits)})))))


def reshape(
    table: Table, how: Reshape | None = None, date_order: DateOrder | None = None, pair: Sequence[Column] = ()
) -> tuple[Edit, list[Problem]]:
    """By default in the way that fits the table. The model becomes the new table's default."""
    if table.reshaping:
        raise Refusal(CANNOT_RESHAPE, _("The table is already reshaped."))
    if not (how := how or fitting_reshape(table)):
        raise no_periods()
    new, note = reshaped(table, how, date_order, pair)
    made = [column for column in new.columns if table.find(column.id) is None]
    names = {column.id: digest(column.name) for column in made}
    filled = tuple(column.source_digest for column in table.columns if column.id in table.filled)
    joined = tuple(column.source_digest for column in pair)
    new = replace(new, reshaping=Reshaping(how, names, date_order, note.message, filled, joined))
    edits: list[Edit] = [SetTable(new, new_project(new).model), *([] if how == "dates" else [SetPinned(())])]
    return Together(tuple(edits)), [note, *on_unsettled(made)]


def reshape_to_forecast(project: Project, date_order: DateOrder | None) -> tuple[Edit, list[Problem]]:
    """Reshape, and make the model one over time, in one step."""
    edit, problems = reshape(project.table, None, date_order)
    after = edit.apply(project)[0]
    table, spec = after.table, after.model or choose_model(after.table)
    if spec.time is None and table.reshaping and table.reshaping.how != "dates" and spec.target is not None:
        # A sheet with periods across leads with what matters most, such as sales above customers and days open.
        usable = {spec.target, *spec.feature_columns}
        first = next(
            column for column in table.columns if column.id in usable and (column.id == spec.target or varies(column))
        )
        spec = choose_model(table, first.name)
    dates = [column for column in time_columns(table, spec) if column.kind == "date"] or time_columns(table, spec)
    if spec.time is None and dates:
        edit = Together((edit, SetModel(switched_to_time(table, spec, dates[0].id))))
    return edit, problems


def still_true(problems: Collection[Problem], table: Table) -> list[Problem]:
    """Those of a file's problems that are not about its layout, or columns that the reshaped `table` lacks."""
    return [
        problem for problem in problems if problem.code not in LAYOUT_CODES and set(problem.columns) <= {*table.names}
    ]


def reshaped_on_opening(opened: Opened, how: Reshape, date_order: DateOrder | None) -> Opened:
    return edited_on_opening(opened, *reshape(opened.project.table, how, date_order))


def edited_on_opening(opened: Opened, edit: Edit, problems: Sequence[Problem]) -> Opened:
    project, reading = edit.apply(opened.project)[0], opened.reading
    if reading:
        reading = replace(reading, problems=(*problems, *still_true(reading.problems, project.table)))
    return replace(opened, project=project, reading=reading)


def rearranging_notes(table: Table) -> list[str]:
    """What reshaping, totalling and filling did to the table."""
    notes = [step.note for step in table.reshaping.steps if step.note] if table.reshaping else []
    if filled := [column.name for column in table.columns if column.id in table.filled]:
        notes.append(_("Blanks in {names} were filled from above.").format(names=listing(quoted(filled))))
    return notes
