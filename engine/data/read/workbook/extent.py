"""Refusing a sheet whose filled cells lie far apart, before the reader allocates every blank between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import join, normpath
from xml.etree import ElementTree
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
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_GAP = re.compile(rb'rows-repeated="[0-9]{3}|columns-repeated="[0-9]{3,}"[^>]*/>\s*<table:table-cell[^>]*[^/]>')


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """The member of an xlsx archive that holds each sheet."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): normpath(join("xl", link.get("Target", ""))).lstrip("/") for link in links}
    members = {name.lower(): name for name in archive.namelist()}
    return {
        sheet.get("name", ""): member
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (member := members.get(targets.get(link, "").lower()))
    }


def check_xlsx_sheet(archive: ZipFile, part: str, sheet: str) -> None:
    """The size that a sheet claims can be too large or too small, so only its cells count."""
    height, width = 0, 26
    for block in _blocks(archive, part):
        # Rows are stored in order, so a block's last is its highest.
        if (last := block.rfind(b"row ")) >= 0:
            number = re.search(rb"""\sr=["']([0-9]{1,9})""", block[last : last + 300])
            height = max(height, int(number[1]) if number else 2**20)
        text = _as_text(block)
        for length, most in ((2, 702), (3, 18278)):
            width = most if width < most and text.str.contains(f"r=[\"'][A-Z]{{{length}}}").item() else width
    # A filled cell takes some 25 bytes, so most sheets are plainly dense enough.
    if height * width <= max(FREE_CELLS, archive.getinfo(part).file_size):
        return
    places = pl.concat([_as_text(block).str.extract_all(_FILLED_CELL)[0] for block in _blocks(archive, part)])
    names, rows = places.str.extract_groups(r"""\sr=["']([A-Z]+)([0-9]+)""").struct.unnest()
    columns = names.replace_strict({letters(index): index for index in range(18278)}, return_dtype=pl.Int64)
    _check(sheet, rows.cast(pl.Int64).to_numpy() - 1, columns.to_numpy())


def check_ods(archive: ZipFile) -> None:
    """All sheets, as the reader loads them together. Runs of equal rows or cells are stored once, with a count."""
    tables = archive.read("content.xml").split(b"</table:table>")
    if not any(_ODS_GAP.search(table, 0, table.rfind(b"value-type") + 200) for table in tables):
        return
    row, corners = 0, list[tuple[int, int]]()
    with archive.open("content.xml") as content:
        for _event, element in ElementTree.iterparse(content):
            if element.tag == _TABLE + "table-row":
                row, column = row + int(element.get(_TABLE + "number-rows-repeated", 1)), 0
                for cell in element:
                    column += int(cell.get(_TABLE + "number-columns-repeated", 1))
                    corners += [(row - 1, column - 1)] * any(key.endswith("}value-type") for key in cell.attrib)
                element.clear()
                checkpoint()
            elif element.tag == _TABLE + "table":
                rows, columns = np.array(corners, np.int64).reshape(-1, 2).T
                _check(element.get(_TABLE + "name", ""), rows, columns)
                row, corners = 0, []


def _check(sheet: str, rows: Ints, columns: Ints) -> None:
    """The places of the filled cells, counted from 0."""
    spanned = (int(rows.max(initial=0)) + 1) * (int(columns.max(initial=0)) + 1)
    if spanned > max(FREE_CELLS, MOST_CELLS_PER_VALUE * len(rows)):
        far = np.argmax(rows / (np.median(rows) + 1) + columns / (np.median(columns) + 1))
        message = _(
            "The cell {cell} of the sheet “{sheet}” lies far from the rest, and the blanks between would fill the "
            "memory. Clear it, or copy the table to a new file."
        )
        raise Refusal("too_big", message.format(cell=f"{letters(int(columns[far]))}{rows[far] + 1}", sheet=sheet))


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Each starts with the end of the one before, so that no tag is missed where they meet."""
    with archive.open(part) as member:
        end = b""
        while block := member.read(_BLOCK_BYTES):
            checkpoint()
            yield end + block
            end = block[-300:]


def _as_text(block: bytes) -> pl.Series:
    """polars' regular expressions are many times as fast as Python's."""
    return pl.Series([block.decode("latin-1")])
