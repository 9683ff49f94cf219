"""Merging a reloaded source file with the names, types, formulas and exclusions that the user has set."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np
import polars as pl

from engine.arrays import Flags
from engine.data.column import Column
from engine.data.computed_columns import recomputed
from engine.data.fill import filled_from_above, used_rows
from engine.data.parse.cells import parse_column
from engine.data.parse.marked_cells import settled_like, with_codes
from engine.data.spellings import spelled_like, with_blank_as_no
from engine.data.table import Table


def merge_reloaded(old: Table, names: Mapping[int, str], fresh: Table) -> tuple[Table, dict[int, str]]:
    """`fresh` with the ids, names, types, formulas and exclusions of `old`; and its columns' names in the file.

    `names` has the file's name for each of the old columns that came from it.
    """
    known = {names[column.id]: column for column in old.columns if column.id in names and not column.formula}
    computed = [column.blank(len(fresh)) for column in old.columns if column.formula]
    ids = count(max([*names, *(column.id for column in old.columns)], default=-1) + 1)
    taken = {column.name for column in computed} | {known[name].name for name in fresh.names if name in known}
    columns = []
    for column in fresh.columns:
        if before := known.get(column.name):
            column = filled_from_above(column, used_rows(fresh)) if before.id in old.filled else column
            kept = {name: getattr(before, name) for name in ("id", "name", "plain_levels", "corrections")}
            if mark := before.corrections.yes_mark:
                column = with_blank_as_no(column, mark, used_rows(fresh))
            columns.append(replace(corrected_like(_read_like(column, before), before), **kept))
        else:
            name = column.name
            while name in taken:
                name += "′"
            if name != column.name:
                column = column.remembering(source_name=column.source_digest)
            columns.append(replace(column, id=next(ids), name=name))
    excluded = same_rows(old, old.excluded, replace(fresh, columns=tuple(columns)))
    table = Table((*columns, *computed), fresh.row_ids, excluded, old.filter, filled=old.filled)
    if old.set_aside is not None:
        table = table.holding_out(same_rows(old, old.set_aside, replace(fresh, columns=tuple(columns))))
    return recomputed(table), {column.id: name for column, name in zip(columns, fresh.names, strict=True)}


def corrected_like(column: Column, like: Column) -> Column:
    """With levels merged, and marked cells read, as the user chose for `like`."""
    if like.corrections.merged_levels and column.kind == like.kind == "text":
        return spelled_like(column, like)
    return settled_like(column, like)


def _read_like(column: Column, before: Column) -> Column:
    """A type or a convention that the user settled holds for the new cells too."""
    if before.count and (column.kind != before.kind or column.doubt):
        return parse_column(column.name, column.texts(), before.kind, before.convention).in_place_of(column)
    if column.kind == "number" and (before.convention.missing_codes or before.convention.real_codes):
        return with_codes(column, before.convention.missing_codes, before.convention.real_codes)
    return column


def same_rows(old: Table, marked: Flags, new: Table) -> Flags:
    """The new rows that hold what the marked old ones held, wherever they now stand."""
    shared = {column.id for column in old.columns if not column.formula} & {column.id for column in new.columns}
    if not (shared and marked.any()):
        return np.zeros(len(new), bool)

    def keys(table: Table) -> pl.Series:
        columns = map(table.column, sorted(shared))
        cells = pl.DataFrame({str(c.id): c.texts() if c.kind == "text" else pl.Series(c.values) for c in columns})
        repeats = pl.DataFrame({"row": cells.hash_rows()}).with_columns(nth=pl.int_range(pl.len()).over("row"))
        return repeats.hash_rows()

    return np.isin(keys(new).to_numpy(), keys(old).to_numpy()[marked])
