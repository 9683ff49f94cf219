"""What a project file may say of its source: no folder outside its own, and no name that the table has dropped."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from engine.data.column import digest
from engine.data.table import Reshaping, Table
from engine.project.source import Source


def path_within(source: Path, project: Path) -> Path | None:
    """The source's path from the project's folder, if it is in or under that."""
    source, folder = (Path(os.path.normpath(path.absolute())) for path in (source, project.parent))
    return source.relative_to(folder) if source.is_relative_to(folder) else None


def without_old_names(source: Source, table: Table) -> Source:
    """A renamed column keeps only a hash of its old name, by which Reload finds it in the file."""
    now = {column.id: column.name for column in table.columns}
    names = {id: name if name == now[id] else digest(name) for id, name in source.names.items() if id in now}
    kinds = {name: kind for name, kind in source.options.kinds.items() if name in names.values()}
    current = {name: name for name in [*table.names, source.options.sheet] if name}
    current |= {name: now.get(id, "") for id, name in source.names.items()}
    notes = tuple(filter(None, (_with_current_names(note, current) for note in source.notes)))
    return replace(
        source, names=names, options=replace(source.options, kinds=kinds, missing_codes=(), real_codes=()), notes=notes
    )


def stored_reshaping(reshaping: Reshaping | None) -> Reshaping | None:
    """Its note does not name what was left out. That of totals says what was summed, which a report needs."""
    if reshaping is None:
        return None
    unnamed = re.sub(r"(?s)(?<=[“「]).+(?=[”」])", "…", reshaping.note)
    note = reshaping.note if reshaping.totalling else unnamed
    return replace(reshaping, note=note, before=stored_reshaping(reshaping.before))


def with_file_names(source: Source, names: Iterable[str]) -> Source:
    """With the file's names in the place of their digests."""
    known = {digest(name): name for name in names}
    return replace(source, names={id: known.get(name, name) for id, name in source.names.items()})


def _with_current_names(note: str, current: Mapping[str, str]) -> str:
    """Empty if all that the note names has gone. It may have been worded in either language."""
    known = sorted((name for name in current if name in note), key=len, reverse=True)
    pattern = re.compile(f"(?<=[“「])(?:{'|'.join([*map(re.escape, known), '.+?'])})(?=[”」])")
    named = pattern.findall(note)
    if named and not any(map(current.get, named)):
        return ""
    return pattern.sub(lambda match: current.get(match[0]) or "…", note)
