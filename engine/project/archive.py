"""The .planefit project file: a zip of a versioned JSON manifest and a Parquet table. See docs/project-format.md."""

from __future__ import annotations

import os
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from engine.atomic_write import replacing
from engine.data.limits import check_archive
from engine.data.table import Reshaping
from engine.data.write.project_parquet import StoredColumn, describe_columns, read_cells, write_cells
from engine.descent.methods import METHODS
from engine.descent.settings import DescentSettings
from engine.model.assessment.ranking import THRESHOLD
from engine.model.default_model import settled_model
from engine.model.sampling.generator import MOST_SAMPLES, Generator
from engine.model.spec import ModelSpec
from engine.problems import Refusal, unreadable
from engine.project.migration import from_version_1
from engine.project.project import Project
from engine.project.second_file import SecondFile
from engine.project.source import Opened, Source, stamp_of
from engine.project.stored_source import path_within, stored_reshaping, without_old_names
from engine.text.translation import _

VERSION = 2
_MANIFEST, _CELLS, _SECOND_CELLS = "manifest.json", "table.parquet", "second.parquet"
_MOST_MANIFEST_BYTES = 16 * 2**20


@dataclass(frozen=True)
class _Versioned:
    version: int


@dataclass(frozen=True)
class _StoredSecond:
    name: str
    columns: list[StoredColumn]
    solve: int | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Manifest(_Versioned):
    columns: list[StoredColumn]
    model: ModelSpec | None
    descent: DescentSettings
    filter: str = ""
    pinned: tuple[ModelSpec, ...] = ()
    source: Source | None = None
    """Its path is relative to the project, so that it survives a move of the folder."""
    view: dict[str, Any] = field(default_factory=dict)
    reshaping: Reshaping | None = None
    filled: tuple[int, ...] = ()
    second: _StoredSecond | None = None
    threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)] = THRESHOLD
    generator: Generator | None = None
    bootstrap: Annotated[int, msgspec.Meta(ge=0, le=MOST_SAMPLES)] = 0


def save_project(
    path: Path,
    project: Project,
    source: Source | None = None,
    view: dict[str, Any] | None = None,
    private: bool = False,
) -> None:
    """A `private` copy stays among the user's own settings, so it keeps its source's full path.

    Any other stores a default model as it is shown, which a later rule for the default then cannot change.
    """
    table, second = project.table, project.second
    if source and not private:
        relative = source.path and path_within(source.path, path)
        source = replace(source, path=relative, key="" if relative else source.key)
    described = None
    if second:
        described = _StoredSecond(second.name, describe_columns(second.table), second.solve, second.notes)
    manifest = _Manifest(
        version=VERSION,
        columns=describe_columns(table),
        model=project.model if private else project.model or settled_model(table),
        descent=project.descent,
        filter=table.filter,
        pinned=project.pinned,
        source=without_old_names(source, table) if source else None,
        view=view or {},
        reshaping=stored_reshaping(table.reshaping),
        filled=table.filled,
        second=described,
        threshold=project.threshold,
        generator=project.generator,
        bootstrap=project.bootstrap,
    )
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest, enc_hook=Path.as_posix)))
        for name, cells in ({_CELLS: table} | ({_SECOND_CELLS: second.table} if second else {})).items():
            with archive.open(name, "w", force_zip64=True) as member:
                write_cells(cells, member)  # type: ignore[arg-type]


def load_project(path: Path, private: bool = False) -> Opened:
    stamp = stamp_of(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_archive(archive)
            if archive.getinfo(_MANIFEST).file_size > _MOST_MANIFEST_BYTES:
                raise ValueError(_MANIFEST)
            text = archive.read(_MANIFEST)
            if msgspec.json.decode(text, type=_Versioned).version > VERSION:
                message = _("“{name}” was saved by a newer Planefit. Update Planefit to open it.")
                raise Refusal("newer_project", message.format(name=path.name))
            manifest = msgspec.json.decode(text, type=_Manifest, dec_hook=lambda kind, value: kind(value))
            _check(manifest)
            table = read_cells(archive.read(_CELLS), manifest.columns)
            table = replace(table, filter=manifest.filter, reshaping=manifest.reshaping, filled=manifest.filled)
            second = None
            if stored := manifest.second:
                cells = read_cells(archive.read(_SECOND_CELLS), stored.columns)
                second = SecondFile(stored.name, cells, stored.solve, stored.notes)
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, msgspec.DecodeError) as error:
        message = _("“{name}” is damaged, or is not a Planefit project ({cause}).")
        raise Refusal("damaged_project", message.format(name=path.name, cause=error)) from error
    source = manifest.source
    if source and source.path:
        found = Path(os.path.normpath(path.absolute().parent / source.path))
        # In a file from elsewhere, an anchor could name a network share.
        source = replace(source, path=None if source.path.anchor and not private else found)
    project = Project(table, manifest.model, manifest.descent, manifest.pinned, second, manifest.threshold)
    project = replace(project, generator=manifest.generator, bootstrap=manifest.bootstrap)
    if manifest.version == 1:
        project = from_version_1(project, source)
    return Opened(project, path.absolute(), source, view=manifest.view, stamp=stamp)


def peek_view(path: Path) -> dict[str, Any]:
    """A project's view alone, quickly; empty if it cannot be read."""
    with suppress(OSError, KeyError, zipfile.BadZipFile, msgspec.DecodeError), zipfile.ZipFile(path) as archive:
        return dict(msgspec.json.decode(archive.read(_MANIFEST))["view"])
    return {}


def _check(manifest: _Manifest) -> None:
    """The checks that decoding by type does not make."""
    ids = {column.id for column in manifest.columns}
    if len(ids) < len(manifest.columns):
        raise ValueError("columns")
    if any(
        model and {*model.columns, *model.insisted, *model.barred} - ids for model in (manifest.model, *manifest.pinned)
    ):
        raise ValueError("model")
    if manifest.reshaping and any((step.how == "total") != bool(step.totalling) for step in manifest.reshaping.steps):
        raise ValueError("reshaping")
    if manifest.descent.method not in METHODS:
        raise ValueError("method")
