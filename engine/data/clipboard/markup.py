"""The HTML and XML in which spreadsheets put their cells' full values on the clipboard, beside the displayed text."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from html.parser import HTMLParser
from math import nan
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from engine.data.limits import check_shape
from engine.progress import checkpoint

_PIECE = 20_000
_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_DATE_CODES = re.compile("[YD]|JJ|TT|AA")
"""Calc writes a format's year and day in capitals, with the letters of the format's language."""

Place = tuple[int, int]


@dataclass
class Markup:
    """The values and texts in the markup, by row and column."""

    height: int = 0
    values: dict[Place, tuple[float, bool]] = field(default_factory=dict)
    """Each number, and whether it is formatted as a date."""
    texts: dict[Place, str] | None = None
    """Only from Calc, whose plain text does not quote cells, and so does not say where they end."""


def read_html(html: str) -> Markup:
    """Calc's `sdval` and Excel's `x:num`."""
    from_calc = bool(re.search(r'name="generator" content="(Libre|Open)Office', html[:2000], re.IGNORECASE))
    if not (from_calc or "x:num" in html):
        return Markup()
    # Excel ends its table with an invisible row of column widths.
    table, html = _HtmlTable(), html.partition("<![if supportMisalignedColumns]>")[0]
    for start in range(0, len(html), _PIECE):
        checkpoint(start / len(html))
        table.feed(html[start : start + _PIECE])
    # Writer names the same generator, but has paragraphs.
    is_sheet = from_calc and table.texts and not table.has_paragraphs
    return Markup(table.row + 1, table.values, table.texts if is_sheet else None)


class _HtmlTable(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.row, self._column = -1, 0
        self.values: dict[Place, tuple[float, bool]] = {}
        self.texts: dict[Place, str] = {}
        self.has_paragraphs = False
        self._cell: Place | None = None
        self._in_note = False
        self._merged_until: dict[int, int] = {}
        """For a column, the first row below its latest merged cell."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.row, self._column = self.row + 1, 0
        elif tag in ("td", "th") and self.row >= 0:
            self._start_cell({name: value or "" for name, value in attrs})
        elif tag == "br":
            self.handle_data("\n")
        elif tag == "p":
            self.has_paragraphs = True
        elif tag == "comment":
            self._in_note = True

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._cell = None
        elif tag == "comment":
            self._in_note = False

    def handle_data(self, data: str) -> None:
        if self._cell and not self._in_note:
            self.texts[self._cell] = self.texts.get(self._cell, "") + data

    def _start_cell(self, attributes: dict[str, str]) -> None:
        while self._merged_until.get(self._column, 0) > self.row:
            self._column += 1
        self._cell = self.row, self._column
        if number := attributes.get("sdval") or attributes.get("x:num"):
            codes = _LITERALS.sub("", attributes.get("sdnum", ""))
            self.values[self._cell] = _number(number), bool(_DATE_CODES.search(codes))
        end = self._column + _count(attributes.get("colspan"), 1)
        check_shape(self.row + 1, end)
        if (rows := _count(attributes.get("rowspan"), 1)) > 1:
            self._merged_until |= dict.fromkeys(range(self._column, end), self.row + rows)
        self._column = end


def read_xml(xml: bytes) -> Markup:
    """Excel's “XML Spreadsheet”. A row or cell says where it is only after a gap."""
    found, row, xml = Markup(), 0, xml.rstrip(b"\0")
    parser: XMLPullParser[Element] = XMLPullParser()
    try:
        for start in range(0, len(xml), _PIECE):
            checkpoint(start / len(xml))
            parser.feed(xml[start : start + _PIECE])
            for element in (event[-1] for event in parser.read_events()):
                assert isinstance(element, Element)
                if element.tag == f"{_SS}Row":
                    row = _count(element.get(f"{_SS}Index"), row + 1)
                    found.values |= {(row - 1, column): value for column, value in _row_values(element).items()}
                    row += _count(element.get(f"{_SS}Span"), 0)
                    element.clear()
                elif element.tag == f"{_SS}Table":
                    found.height = _count(element.get(f"{_SS}ExpandedRowCount"), row)
    except ParseError:
        return Markup()
    return found


def _row_values(row: Element) -> dict[int, tuple[float, bool]]:
    values, column = {}, 0
    for cell in row.iterfind(f"{_SS}Cell"):
        column = _count(cell.get(f"{_SS}Index"), column + 1)
        for data in cell.iterfind(f"{_SS}Data"):
            if data.get(f"{_SS}Type") == "Number":
                values[column - 1] = _number(data.text or ""), False
            elif data.get(f"{_SS}Type") == "DateTime":
                with suppress(ValueError, TypeError):
                    since = datetime.fromisoformat(data.text or "") - datetime(1899, 12, 30)
                    values[column - 1] = since / timedelta(days=1), True
        column += _count(cell.get(f"{_SS}MergeAcross"), 0)
    return values


def _number(text: str) -> float:
    """Calc writes the decimal mark of its own language."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def _count(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[1-9][0-9]{0,8}", text) else default
