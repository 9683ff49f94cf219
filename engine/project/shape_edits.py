"""Edits to a table's shape: adding, naming, retyping, sorting, computing and filtering."""

from __future__ import annotations

from dataclasses import replace
from itertools import count, islice

import numpy as np

from engine.data.column import Column, Convention, Kind
from engine.data.computed_columns import dependency_order
from engine.data.formula.evaluate import evaluate
from engine.data.formula.syntax import normalised_formula
from engine.data.parse.cells import parse_column
from engine.data.read.layout.names import letters
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.problems import Refusal
from engine.project.edits import (
    AmendColumn,
    Edit,
    InsertColumn,
    InsertRows,
    ReorderRows,
    ReplaceColumn,
    SetFilter,
    SetModel,
    Together,
)
from engine.project.project import Project
from engine.text.translation import _


def add_rows(table: Table, at: int, number: int = 1) -> Edit:
    return InsertRows(at + np.arange(number), table.blank_rows(number))


def add_column(table: Table, at: int) -> Edit:
    return InsertColumn(at, new_columns(table, 1)[0])


def keeping_model(project: Project, edit: Edit) -> Edit:
    """A model left to the defaults would take a new last column for its target, so it is settled first."""
    spec = project.model or choose_model(project.table)
    return (
        Together((SetModel(spec), edit))
        if (spec.features or spec.time is not None) and spec is not project.model
        else edit
    )


def new_columns(table: Table, number: int) -> list[Column]:
    """Empty columns, named A, B, C…, with names and ids that the table does not use."""
    first, blank = table.free_id, np.full(len(table), np.nan)
    taken = set(table.names)
    free = (name for name in map(letters, count()) if name not in taken)
    return [Column(first + k, name, blank) for k, name in enumerate(islice(free, number))]


def rename(table: Table, column: Column, name: str) -> Edit:
    return AmendColumn(column.id, {"name": _free_name(table, column, name)})


def retype(column: Column, kind: Kind) -> Edit:
    """Read what was typed again, as this kind. Nothing typed is lost, so changing back gives the same values."""
    if column.doubt and kind == column.kind:
        return Together(())
    read = parse_column(column.name, column.texts(), kind, column.convention)
    # Text has no use for a convention, but changing the type back does.
    convention = column.convention if kind == "text" else read.convention
    return ReplaceColumn(replace(read.in_place_of(column), convention=convention, role="data"))


def sort(column: Column, descending: bool) -> Edit:
    return ReorderRows(column.sorted_rows(descending))


def compute(table: Table, column: Column | None, name: str, formula: str) -> Edit:
    """Give a column a formula, or add a computed column if None. With no formula its cells become plain."""
    if column is not None and not formula.strip():
        return Together((AmendColumn(column.id, {"formula": ""}), rename(table, column, name or column.name)))
    formula = normalised_formula(formula, table.names)
    evaluate(formula, table.head(0).columns, 0)
    if column is None:
        new = new_columns(table, 1)[0]
        name = _free_name(table, new, name or formula.lstrip("=＝"))
        return InsertColumn(len(table.columns), replace(new, name=name, formula=formula))
    computed = replace(column, formula=formula, convention=Convention(), doubt=None, role="data")
    dependency_order(table.with_column(computed))
    return Together((ReplaceColumn(computed), rename(table, column, name or column.name)))


def keep_only(table: Table, condition: str) -> Edit:
    """Exclude the rows that do not meet the condition; none if it is empty."""
    if not condition.strip():
        return SetFilter("")
    condition = normalised_formula(condition, table.names)
    if evaluate(condition, table.head(0).columns, 0).kind != "number":
        raise Refusal("bad_formula", _('A filter is a condition, such as area > 50 or region == "east".'))
    return SetFilter(condition)


def _free_name(table: Table, column: Column, name: str) -> str:
    name = " ".join(name.strip().splitlines())
    if not name:
        raise Refusal("bad_name", _("A column needs a name."))
    if any(other.name == name and other.id != column.id for other in table.columns):
        message = _("There is already a column “{name}”. Choose another name.")
        raise Refusal("bad_name", message.format(name=name), (name,))
    return name
