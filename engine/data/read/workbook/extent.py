"""Refusing a sheet whose filled cells lie far apart, before the reader allocates every blank between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from zipfile import ZipFile

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.read.layout.names import letters
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

FREE_CELLS = 2**24
"""Any sheet may span this many cells, which is all that an xls sheet has."""
MOST_CELLS_PER_VALUE = 50
_BLOCK_BYTES = 2**22
_FILLED_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["'][A-Z]{1,3}[0-9]{1,9}["'](?:[^>]*[^/>])?>\s*<[^/]"""


class XlsxExtent:
    """A bound on a sheet's size. The size that it claims can be too large or too small, so only its cells count."""

    def __init__(self) -> None:
        self._height, self._letters = 0, 1

    def add(self, block: bytes, text: pl.Series) -> None:
        # Rows are stored in order, so a block's last is its highest.
        if (last := block.rfind(b"row ")) >= 0:
            number = re.search(rb"""\sr=["']([0-9]{1,9})""", block[last : last + 300])
            self._height = max(self._height, int(number[1]) if number else 2**20)
        while self._letters < 3 and text.str.contains(f"r=[\"'][A-Z]{{{self._letters + 1}}}").item():
            self._letters += 1

    def check(self, archive: ZipFile, part: str, sheet: str) -> None:
        # A filled cell takes some 25 bytes, so most sheets are plainly dense enough.
        if self._height * (26, 702, 18278)[self._letters - 1] <= max(FREE_CELLS, archive.getinfo(part).file_size):
            return
        places = pl.concat([text.str.extract_all(_FILLED_CELL)[0] for _block, text in blocks(archive, part)])
        names, rows = places.str.extract_groups(r"""\sr=["']([A-Z]+)([0-9]+)""").struct.unnest()
        columns = names.replace_strict({letters(index): index for index in range(18278)}, return_dtype=pl.Int64)
        check_density(sheet, rows.cast(pl.Int64).to_numpy() - 1, columns.to_numpy())


def check_density(sheet: str, rows: Ints, columns: Ints) -> None:
    """The places of the filled cells, counted from 0."""
    spanned = (int(rows.max(initial=0)) + 1) * (int(columns.max(initial=0)) + 1)
    if spanned > max(FREE_CELLS, MOST_CELLS_PER_VALUE * len(rows)):
        far = np.argmax(rows / (np.median(rows) + 1) + columns / (np.median(columns) + 1))
        message = _(
            "The cell {cell} of the sheet “{sheet}” lies far from the rest, and the blanks between would fill the "
            "memory. Clear it, or copy the table to a new file."
        )
        raise Refusal("too_big", message.format(cell=f"{letters(int(columns[far]))}{rows[far] + 1}", sheet=sheet))


def blocks(archive: ZipFile, part: str) -> Iterator[tuple[bytes, pl.Series]]:
    """A sheet's XML in whole rows, as bytes and as text. The last block has all that follows the rows."""
    with archive.open(part) as member:
        held = member.read(_BLOCK_BYTES)
        while more := member.read(_BLOCK_BYTES):
            checkpoint()
            end = held.rfind(b"row>") + 4 if b"row>" in held else 0
            if block := held[:end]:
                yield block, as_text(block)
            held = held[end:] + more
        yield held, as_text(held)


def as_text(block: bytes) -> pl.Series:
    """polars' regular expressions are many times as fast as Python's."""
    return pl.Series([block.decode("latin-1")])
