"""Categories whose cells do not say what was meant, each with the edit that mends it."""

from collections.abc import Iterator

from engine.data.column import Column
from engine.data.fill import used_rows
from engine.data.levels import SPREADSHEET_ERRORS
from engine.data.spellings import commonest_spellings, only_mark
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.problems import Problem, Remedy, Severity
from engine.project.edits import AmendColumn, SetModel, Together
from engine.project.level_edits import MergeLevels, ReadBlankAsNo
from engine.text.format import listing, quoted
from engine.text.translation import _

_MOST_UNUSED_MARKS = 2
"""A survey can have dozens of such columns. Each gets its offer once it is ticked."""


def level_problems(table: Table, spec: ModelSpec) -> Iterator[Problem]:
    marks = {column.id: mark for column in table.columns if not column.formula and (mark := only_mark(column))}
    if marks:
        rows = used_rows(table)
        marks = {column: mark for column, mark in marks.items() if (rows & ~table.column(column).filled).any()}
    for column in map(table.column, spec.feature_columns):
        if column.id in marks:
            yield _marks(spec, column, marks[column.id])
        elif column.kind == "text":
            yield from _spellings(column)
            yield from _errors_as_levels(column)
    unused = [column for column in map(table.column, marks) if column.id not in spec.columns and column.role == "data"]
    yield from (_marks(spec, column, marks[column.id]) for column in unused[:_MOST_UNUSED_MARKS])


def _spellings(column: Column) -> Iterator[Problem]:
    if spellings := commonest_spellings(column):
        pairs = listing([" / ".join(quoted([usual, other])) for other, usual in spellings.items()], 3)
        message = _("“{name}” has levels that differ only in case or width, and are fitted apart: {levels}.")
        remedies = () if column.formula else (Remedy(_("Merge them"), MergeLevels(column.id)),)
        message = message.format(name=column.name, levels=pairs)
        yield Problem("similar_levels", message, (column.name,), remedies=remedies)


def _errors_as_levels(column: Column) -> Iterator[Problem]:
    if errors := [name for name in column.levels[1] if name in SPREADSHEET_ERRORS]:
        message = _("In “{name}”, {errors} is a level, as it was when this project was made.")
        remedy = Remedy(_("Read it as missing"), AmendColumn(column.id, {"plain_levels": False}))
        message = message.format(name=column.name, errors=listing(quoted(errors)))
        yield Problem("error_level", message, (column.name,), "note", (remedy,))


def _marks(spec: ModelSpec, column: Column, mark: str) -> Problem:
    edit = ReadBlankAsNo(column.id)
    if column.id in spec.feature_columns:
        message = _("“{name}” holds only “{mark}” and blanks, so only the marked rows are fitted.")
        remedy = Remedy(_("Read blank as no"), Together((SetModel(spec), edit)))
    else:
        message = _("“{name}” holds only “{mark}” and blanks, and is not used.")
        remedy = Remedy(_("Use it, with blank as no"), Together((SetModel(spec.adding(column.id)), edit)))
    severity: Severity = "warning" if column.id in spec.feature_columns else "note"
    return Problem("marks_only", message.format(name=column.name, mark=mark), (column.name,), severity, (remedy,))
