"""A second file's columns as the fitted table would have them: found by name, and read in the same way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.column import Column
from engine.data.computed_columns import recomputed
from engine.data.formula.syntax import inputs
from engine.data.merge_reloaded import corrected_like
from engine.data.parse.cells import doubt_of, parse_cells
from engine.data.parse.marked_cells import suspected_codes_of
from engine.data.parse.missing_codes import without_codes, without_values
from engine.data.spellings import with_blank_as_no
from engine.data.table import Table
from engine.problems import Refusal, Remedy
from engine.project.edits import SetSecondFile
from engine.project.second_file import SecondFile, counterpart
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext


def matched(first: Table, second: SecondFile, needed: Sequence[Column], optional: Sequence[Column]) -> Table:
    """The second file's rows in these columns of the first table, and in those that they are computed from."""
    columns: dict[int, Column] = {}
    missing = [name for column in needed for name in _lacking(first, second.table, column)]
    if missing := list(dict.fromkeys(missing)):
        message = ngettext(
            "{file} has no column {names}, which the model needs. Its columns are {known}.",
            "{file} has no columns {names}, which the model needs. Its columns are {known}.",
            len(missing),
        )
        names, known = listing(quoted(missing), 20), listing(quoted(second.table.names))
        raise Refusal("missing_column", message.format(file=title_of(second), names=names, known=known), tuple(missing))
    waiting = [*needed, *(column for column in optional if not _lacking(first, second.table, column))]
    while waiting:
        if (like := waiting.pop()).id in columns:
            continue
        if _is_computable(first, second.table, like):
            columns[like.id] = like.blank(len(second.table))
            waiting += map(first.named, inputs(like.formula))
        elif (own := counterpart(first, second.table, like)) is not None:
            columns[like.id] = replace(corrected_like(_read_like(own, like, second), like), formula="")
    ordered = tuple(columns[column.id] for column in first.columns if column.id in columns)
    return recomputed(replace(second.table, columns=ordered))


def title_of(second: SecondFile) -> str:
    return quoted([second.name])[0] if second.name else _("The new table")


def sources_of(table: Table, column: Column) -> set[str]:
    """Its own name, and those of all the columns that it is computed from."""
    reads = (table.named(name) for name in inputs(column.formula) if name in table.names)
    return {column.name}.union(*(sources_of(table, source) for source in reads))


def _lacking(first: Table, second: Table, like: Column) -> list[str]:
    if counterpart(first, second, like) is not None:
        return []
    reads = [column for column in first.columns if column.name in inputs(like.formula)]
    return [name for source in reads for name in _lacking(first, second, source)] if like.formula else [like.name]


def _is_computable(first: Table, second: Table, like: Column) -> bool:
    return bool(like.formula) and not any(_lacking(first, second, first.named(name)) for name in inputs(like.formula))


def _read_like(own: Column, like: Column, second: SecondFile) -> Column:
    if like.corrections.yes_mark and like.kind == "number":
        own = with_blank_as_no(own, like.corrections.yes_mark)
    if own.kind == like.kind == "number" and own.typed is None and like.typed is None:
        return without_codes(replace(like, values=own.values), like)
    convention = like.convention
    if own.kind == like.kind:
        if own.doubt and not getattr(convention, own.doubt):
            raise _ambiguity(own, second)
        decimal = own.convention.decimal or (convention.decimal if own.doubt else ".")
        convention = replace(convention, decimal=decimal, date_order=own.convention.date_order or convention.date_order)
    cells = parse_cells(own.texts(), replace(like, convention=convention))
    # However near the new values lie to a code that is marked in the fitted table, it is no value.
    return without_values(cells, np.isin(cells.values, suspected_codes_of(like)))


def _ambiguity(own: Column, second: SecondFile) -> Refusal:
    doubt = doubt_of(own)
    assert doubt is not None
    remedies = tuple(
        Remedy(remedy.label, SetSecondFile(replace(second, table=second.table.with_column(remedy.change))))
        for remedy in doubt.remedies
        if isinstance(remedy.change, Column)
    )
    return Refusal(doubt.code, about(second, doubt.message), doubt.columns, remedies)


def about(second: SecondFile, message: str) -> str:
    return _("{file}: {message}").format(file=title_of(second), message=message)
