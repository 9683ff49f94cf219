"""Unpacking a gz file, or a table from a zip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, BinaryIO, cast
from zipfile import ZipFile

from engine.data.limits import check_size
from engine.progress import checkpoint

_PIECE_BYTES = 2**22


@contextmanager
def unpacked(packed: IO[bytes] | BufferedIOBase) -> Iterator[BinaryIO]:
    """The readers jump about in a file. The size is counted here, as a gz file does not know its own."""
    with packed, TemporaryFile() as file:
        while piece := packed.read(_PIECE_BYTES):
            check_size(file.tell() + len(piece))
            file.write(piece)
            checkpoint()
        file.seek(0)
        yield cast(BinaryIO, file)


def table_members(archive: ZipFile, suffixes: Sequence[str]) -> tuple[str, ...]:
    """The files that may be tables, the likeliest first: the largest, but a txt file is more often a description."""
    paths = {member: PurePosixPath(member.filename.lower()) for member in archive.infolist() if not member.is_dir()}
    files = [member for member, path in paths.items() if not path.name.startswith(".") and "__macosx" not in path.parts]
    tables = [member for member in files if paths[member].suffix in suffixes] or files
    tables.sort(key=lambda member: (paths[member].stem == "readme", paths[member].suffix == ".txt", -member.file_size))
    return tuple(member.filename for member in tables)
