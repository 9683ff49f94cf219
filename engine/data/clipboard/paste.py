"""What another program copied, as columns of cells with their full values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import isfinite

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.clipboard.markup import Markup, read_html, read_xml
from engine.data.column import Convention, Mark, Texts, as_texts, plain_texts
from engine.data.formula_escape import unescape_formulas
from engine.data.limits import check_shape
from engine.data.parse.dates import readings_of
from engine.data.parse.numbers import split_affixes
from engine.data.read.formats import Reading, ReadOptions, read_text, split_block
from engine.data.read.notes import note
from engine.data.read.text.delimited import records
from engine.data.write.files import delimited_lines
from engine.problems import Problem
from engine.progress import checkpoint
from engine.text.translation import _

_PIECE_BYTES = 1_000_000
_QUOTE_BESIDE_TEXT = re.compile(rb'"(?:[^\t\r\n]|(?<=[^\t\r\n]"))')
_CODE = re.compile("0[0-9]+")
_OTHER_NUMBER = re.compile(r"#+|-|-?([0-9]+ +)?[0-9]+/[0-9]+")
"""A number too wide for its column, the dash of an accounting format, or a fraction."""


@dataclass(frozen=True, eq=False)
class Copied:
    """The clipboard's content, in UTF-8."""

    text: bytes | memoryview
    html: bytes | memoryview = b""
    xml: bytes | memoryview = b""


@dataclass(frozen=True, eq=False)
class Cells:
    """One column of a copied block."""

    shown: Texts
    full: Texts | None = None
    """The spreadsheet's own numbers and dates, written plainly with a decimal point. Null where it gave none."""

    def __len__(self) -> int:
        return len(self.shown)

    def take(self, rows: Ints) -> Cells:
        return Cells(self.shown.gather(rows), None if self.full is None else self.full.gather(rows))

    def texts(self, decimal: Mark = ".") -> Texts:
        if self.full is None:
            return self.shown
        return self.full.str.replace(".", decimal, literal=True).fill_null(self.shown)


@dataclass(frozen=True, eq=False)
class Block:
    columns: list[Cells]
    from_spreadsheet: bool = False
    notes: tuple[Problem, ...] = ()


def block_of(copied: Copied) -> Block:
    markup = read_xml(bytes(copied.xml)) if copied.xml else read_html(str(copied.html, "utf-8", "replace"))
    notes = []
    if markup.texts is None:
        shown = _split(memoryview(copied.text))
    else:
        shown = _columns_of(markup.texts)
        if _length(str(copied.text, "utf-8", "replace")) > _length("".join(markup.texts.values())):
            notes.append(note("hidden_cells", _("Rows and columns that the spreadsheet hides were left out.")))
    if shown and markup.values and markup.texts is None and markup.height != len(shown[0]):
        message = _("The numbers came rounded as the spreadsheet shows them. For every digit, copy one unbroken block.")
        return Block([Cells(unescape_formulas(texts)) for texts in shown], True, (note("as_shown", message),))
    columns = [Cells(unescape_formulas(texts), _full_values(texts, index, markup)) for index, texts in enumerate(shown)]
    return Block(columns, bool(markup.values or markup.texts), tuple(notes))


def read_copied(copied: Copied, block: Block | None = None, separator: str | None = None) -> Reading:
    """The clipboard as a new table, by the rules for reading a file."""
    if copied.html or copied.xml:
        block = block or block_of(copied)
    has_values = block is not None and any(cells.full is not None for cells in block.columns)
    # One column of a spreadsheet's text may be the lines of a CSV file.
    if not (block and block.from_spreadsheet and (has_values or separator or len(block.columns) > 1)):
        return read_text(str(copied.text, "utf-8", "replace"), ReadOptions(separator=separator))
    lines = delimited_lines([cells.texts() for cells in block.columns], "\t", "\n")
    reading = read_text(lines, ReadOptions(separator="\t", decimal="." if has_values else None))
    return replace(reading, problems=(*block.notes, *reading.problems))


def split_lines(lines: Cells, separator: str) -> list[Cells]:
    """The columns of a CSV file's lines."""
    rows = records("\n".join(line or separator for line in lines.shown), separator)
    return [Cells(unescape_formulas(as_texts(cells))) for cells in zip_longest(*rows)]


def _length(text: str) -> int:
    """The length without spaces and quotes, in which the plain text and the HTML of the same cells may differ."""
    return len(text) - sum(map(text.count, ' \t\r\n\u00a0"'))


def _columns_of(texts: dict[tuple[int, int], str]) -> list[Texts]:
    """As far as the last row and column that hold anything, like Calc's plain text. A line break alone is a blank."""
    filled = {place: text for place, text in texts.items() if text != "\n"}
    height, width = (max((place[axis] + 1 for place in filled), default=1) for axis in (0, 1))
    check_shape(height, width)
    return [as_texts([filled.get((row, column)) for row in range(height)]) for column in range(width)]


def _full_values(shown: Texts, index: int, markup: Markup) -> Texts | None:
    if not markup.values:
        return None
    numbers, dates = np.full((2, len(shown)), np.nan)
    for row, text in enumerate(shown):
        if row % 1000 == 0:
            checkpoint()
        value, dated = markup.values.get((row, index), (np.nan, False))
        if not (text and isfinite(value)):
            continue
        if not dated and _shows_number(text.strip()):
            numbers[row] = value
        elif _shows_date(text, value, dated):
            dates[row] = value
    full = plain_texts(numbers, "number", Convention()).fill_null(plain_texts(dates, "date", Convention()))
    return full if full.count() else None


def _shows_number(text: str) -> bool:
    """A code such as 007, TRUE, a time and an error have a number behind them too, but mean what they show."""
    body, affixes = split_affixes(text)
    if body is None:
        return bool(_OTHER_NUMBER.fullmatch(text))
    return affixes.unit != "true" and not _CODE.fullmatch(text)


def _shows_date(text: str, value: float, dated: bool) -> bool:
    """A month's or weekday's name stays a category. A workbook that counts from 1904 is four years off its text."""
    readings = [reading for reading in readings_of(text) if isfinite(reading)]
    if readings:
        return any(abs(reading - value) < 32 for reading in readings)
    return dated and value > 366 and bool(re.search(r"\d+\D+\d|\d[-/ .]+[^\W\d]|[^\W\d][-/ .]+\d|^#+$", text))


def _pieces(content: memoryview) -> Iterator[bytes]:
    """The UTF-8 text in pieces of whole rows. Parsing it in one call would hold the GIL and stall the window."""
    held, quotes = [], 0
    for match in re.finditer(rb"(?s).{1,%d}[^\n]*\n?" % _PIECE_BYTES, content):
        checkpoint(match.start() / len(content))
        held.append(bytes(match[0]))
        quotes += held[-1].count(b'"')
        if quotes % 2 == 0 or match.end() == len(content):
            piece, held = b"".join(held), []
            # Quotation marks that all stand alone in their cells are ditto marks, and enclose nothing.
            yield piece if _QUOTE_BESIDE_TEXT.search(piece) else piece.replace(b'"', b'""""')


def _split(content: memoryview) -> list[Texts]:
    pieces = [piece for piece in map(split_block, _pieces(content)) if piece]
    return [
        pl.concat([piece[k] if k < len(piece) else piece[0].clear(len(piece[0])) for piece in pieces])
        for k in range(max(map(len, pieces), default=0))
    ]
