"""Reading a changed source file again, and keeping the model."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress
from typing import get_args

import numpy as np

from engine.data.column import Doubt, digest
from engine.data.fill import filled_from_above, used_rows
from engine.data.merge_reloaded import merge_reloaded, same_rows
from engine.data.parse.marked_cells import Reason
from engine.data.read.formats import read_file
from engine.data.read.notes import on_unsettled
from engine.data.reshape import reshaped
from engine.data.table import Reshaping, Table
from engine.problems import Problem
from engine.project.project import Project
from engine.project.reshape_edits import still_true
from engine.project.source import Source, stamp_of
from engine.project.stored_source import with_file_names
from engine.project.total_edits import totalled_again
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext

_ABOUT_CELLS = ("unreadable_cells", *get_args(Reason), *(f"ambiguous_{doubt}" for doubt in get_args(Doubt)))


def reloaded(project: Project, source: Source) -> tuple[Project, Source, list[Problem]]:
    assert source.path is not None
    stamp, reading = stamp_of(source.path), read_file(source.path, source.options)
    source = with_file_names(source, reading.table.names)
    old, problems = project.table, list(reading.problems)
    again = old.reshaping if old.reshaping and not _is_saved_reshaped(old.reshaping, source, reading.table) else None
    filtered: tuple[int, ...] = ()
    included = ~old.excluded & np.isin(old.row_ids, source.filtered)
    if not again or again.how == "dates":  # The other ways of reshaping leave the filtered rows out altogether.
        old = replace(old, excluded=old.excluded & ~np.isin(old.row_ids, source.filtered))
        filtered = reading.filtered
    if again:
        table, names, notes = _merge_reshaped(old, again, source, reading.table)
        problems = [*notes, *still_true(problems, table)]
    else:
        table, names = merge_reloaded(old, source.names, reading.table)
    if gone := [column for column in old.columns if column.id not in {kept.id for kept in table.columns}]:
        message = _("The file does not have {names}.").format(names=listing(quoted(column.name for column in gone)))
        problems.insert(0, Problem("columns_gone", message, tuple(column.name for column in gone)))
    for column in gone:
        project = project.forgetting(column.id)
    if lost := int(old.excluded.sum() - table.excluded.sum()):
        message = ngettext(
            "{count:,} excluded row has changed or gone, and is no longer excluded.",
            "{count:,} excluded rows have changed or gone, and are no longer excluded.",
            lost,
        )
        problems.insert(0, Problem("exclusions_lost", message.format(count=lost)))
    if (lost := int(old.held_out.sum() - table.held_out.sum())) > 0:
        message = ngettext(
            "{count:,} held-out row has changed or gone, and is no longer held out.",
            "{count:,} held-out rows have changed or gone, and are no longer held out.",
            lost,
        )
        problems.insert(0, Problem("held_out_lost", message.format(count=lost)))
    hidden = np.isin(table.row_ids, filtered) & ~same_rows(old, included, table)
    table = replace(table, excluded=table.excluded | hidden)
    # The reading knows nothing of what the user has settled.
    problems = [problem for problem in problems if problem.code not in _ABOUT_CELLS]
    problems += on_unsettled([column for column in table.columns if not column.formula])
    if corrected := [column.name for column in table.columns if column.corrections.changes_cells]:
        message = _("Your corrections to {names} were repeated.").format(names=listing(quoted(corrected), 3))
        problems.append(Problem("corrections_repeated", message, tuple(corrected), "note"))
    return (
        replace(project, table=table),
        replace(source, names=source.names | names, stamp=stamp).noting(reading),
        problems,
    )


def _is_saved_reshaped(reshaping: Reshaping, source: Source, fresh: Table) -> bool:
    """Whether the source is by now a copy of the reshaped table, made by Save As: it then has the column of dates."""
    name = source.names.get(next(iter(reshaping.names), -1))
    return name == fresh.names[0] or any(column.name == name and column.kind == "date" for column in fresh.columns)


def _merge_reshaped(
    old: Table, reshaping: Reshaping, source: Source, fresh: Table
) -> tuple[Table, dict[int, str], list[Problem]]:
    """With the file's names for the columns that are its own, and the notes on reshaping it."""
    new, reshaping, notes = _reshaped_again(reshaping, source, fresh)
    known = with_file_names(replace(source, names=source.names | reshaping.names), new.names).names
    table, names = merge_reloaded(old, known, new)
    is_own = [reshaping.how != "total" and fresh.find(column.id) is not None for column in new.columns]
    own = {id: names[id] for id in compress(names, is_own)}
    made = {id: digest(name) for id, name in names.items() if id not in own}
    table = replace(table, reshaping=replace(reshaping, names=made))
    return table, own, notes


def _reshaped_again(reshaping: Reshaping, source: Source, fresh: Table) -> tuple[Table, Reshaping, list[Problem]]:
    """With the new notes, which the returned `Reshaping` has too."""
    before, earlier = reshaping.before, list[Problem]()
    if before and not _is_saved_reshaped(before, source, fresh):
        fresh, before, earlier = _reshaped_again(before, source, fresh)
    if reshaping.how == "total":
        assert reshaping.totalling is not None
        new, notes = totalled_again(fresh, reshaping.totalling)
        return new, replace(reshaping, note=notes[0].message, before=before), [*earlier, *notes]
    for column in fresh.columns:
        if column.source_digest in reshaping.filled:
            fresh = fresh.with_column(filled_from_above(column, used_rows(fresh)))
    pair = [column for name in reshaping.pair for column in fresh.columns if column.source_digest == name]
    new, note = reshaped(fresh, reshaping.how, reshaping.date_order, pair if len(pair) == 2 else ())
    return new, replace(reshaping, note=note.message), [note]
