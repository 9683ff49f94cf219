"""Totalling by period, as an edit that the table remembers for Reload."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.data.calendar.combining import usual_combining
from engine.data.calendar.questions import Total
from engine.data.calendar.totals import totalled
from engine.data.column import Column, digest
from engine.data.merge_reloaded import merge_reloaded
from engine.data.read.layout.names import unique_names
from engine.data.reshape import CANNOT_RESHAPE, new_names
from engine.data.table import Reshaping, Table, Totalling, TotallingInput
from engine.model.default_model import as_model_over_time, choose_model
from engine.model.spec import ModelSpec
from engine.problems import Problem, Refusal
from engine.project.edits import Edit, SetPinned, SetTable, Together
from engine.project.project import Project
from engine.text.translation import _, ngettext


def total(project: Project, request: Total) -> tuple[Edit, list[Problem]]:
    """The model becomes one over the new dates."""
    table = project.table
    if table.find(request.time) is None:
        raise _no_dates()
    ways = usual_combining(table, request.time) | dict(request.ways)
    new, note = _totalled(table, replace(request, ways=ways))
    made = table.reshaping.names if table.reshaping else {}
    inputs = tuple(
        TotallingInput(
            made.get(column.id, column.source_digest),
            column.name if column.formula or column.corrections.source_name else "",
            column.kind,
            column.convention,
            column.formula,
            column.corrections,
            column.id in table.filled,
            ways.get(column.id),
        )
        for column in table.columns
        if column.count
    )
    time = [column.id for column in table.columns if column.count].index(request.time)
    totalling = Totalling(request.every, time, inputs, table.filter, int(table.excluded.sum()))
    names = {column.id: digest(column.name) for column in new.columns}
    new = replace(
        new, reshaping=Reshaping("total", names, note=note.message, totalling=totalling, before=table.reshaping)
    )
    return Together((SetTable(new, _model(project, new)), SetPinned(()))), [note]


def _totalled(table: Table, request: Total) -> tuple[Table, Problem]:
    count_name = unique_names([*table.names, new_names(table).count])[-1]
    return totalled(table, request.time, request.every, request.ways, count_name)


def _no_dates() -> Refusal:
    return Refusal(CANNOT_RESHAPE, _("The column of dates to total by is no longer there."))


def _model(project: Project, new: Table) -> ModelSpec:
    """It keeps its target and, if it was over time, its features, as far as the totals have them."""
    old, time = project.model or ModelSpec(), new.columns[0].id
    spec = old.over_time(time) if old.time is not None else ModelSpec(target=old.target, time=time)
    for gone in spec.columns - {column.id for column in new.columns}:
        spec = spec.without(gone)
    if spec.target is None and (target := choose_model(new).target) is not None:
        spec = spec.predicting(target)
    return as_model_over_time(new, replace(spec, periods=None), time)


def totalled_again(fresh: Table, totalling: Totalling) -> tuple[Table, list[Problem]]:
    """The totals of a reloaded file, with the names, types, formulas and filter that its rows had the first time."""
    in_file = {digest(name): name for name in fresh.names}
    columns = tuple(
        Column(
            id,
            each.name or in_file.get(each.source, each.source),
            np.zeros(1),
            None,
            each.kind,
            each.convention,
            formula=each.formula,
            corrections=each.corrections,
        )
        for id, each in enumerate(totalling.inputs)
    )
    inputs = dict(enumerate(totalling.inputs))
    names = {id: in_file[each.source] for id, each in inputs.items() if each.source in in_file}
    filled = tuple(id for id, each in inputs.items() if each.filled)
    like = Table(columns, np.arange(1), np.zeros(1, bool), totalling.filter, filled=filled)
    rows = replace(merge_reloaded(like, names, fresh)[0], excluded=fresh.excluded)
    if rows.find(totalling.time) is None:
        raise _no_dates()
    ways = {id: each.combining for id, each in inputs.items() if each.combining}
    new, note = _totalled(rows, Total(totalling.time, totalling.every, ways))
    if (lost := totalling.excluded - int(fresh.excluded.sum())) <= 0:
        return new, [note]
    message = ngettext(
        "{count:,} row that you excluded before totalling is now counted. A filter would be repeated.",
        "{count:,} rows that you excluded before totalling are now counted. A filter would be repeated.",
        lost,
    )
    return new, [note, Problem("exclusions_lost", message.format(count=lost))]
