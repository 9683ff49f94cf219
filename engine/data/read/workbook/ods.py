"""The marks of an ods file's sheets. Runs of equal rows or cells are stored once, with a count."""

from __future__ import annotations

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import numpy as np

from engine.data.limits import MOST_COLUMNS, check_shape
from engine.data.read.workbook.extent import as_text, check_density
from engine.data.read.workbook.marks import Marks, Range, duration_text, error_text
from engine.progress import checkpoint

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_GAP = r'rows-repeated="[0-9]{3}|columns-repeated="[0-9]{3,}"[^>]*/>\s*<table:table-cell[^>]*[^/]>'
_MARK = r'-spanned="([2-9]|1[0-9])|table:visibility="[cf]|value-type="(time|error)"|:formula="[^>]*(/>|></)'
_DURATION = re.compile(r"(-?)P(?:([0-9]+)D)?T?(?:([0-9]+)H)?(?:([0-9]+)M)?(?:([0-9.]+)S)?")


def scan_ods(archive: ZipFile) -> dict[str, Marks]:
    """Refuses a file in which any sheet is too empty, as the reader loads them together."""
    tables = archive.read("content.xml").split(b"</table:table>")
    filled = (as_text(table[: table.rfind(b"value-type") + 200]) for table in tables)
    if not any(as_text(table).str.contains(_MARK).item() for table in tables) and not any(
        text.str.contains(_GAP).item() for text in filled
    ):
        return {}
    found, sheet = {}, _Sheet()
    with archive.open("content.xml") as content:
        for _event, element in ElementTree.iterparse(content):
            if element.tag == _TABLE + "table-column":
                sheet.add_column(element)
            elif element.tag == _TABLE + "table-row":
                sheet.add_row(element)
                element.clear()
                checkpoint()
            elif element.tag == _TABLE + "table":
                name = element.get(_TABLE + "name", "")
                found[name], sheet = sheet.finish(name), _Sheet()
    return found


class _Sheet:
    def __init__(self) -> None:
        self._marks, self._height, self._width = Marks(), 0, 0
        self._corners: list[tuple[int, int]] = []
        self._texts: list[tuple[Range, str]] = []

    def add_column(self, element: Element) -> None:
        first, self._width = self._width, self._width + _count(element, "columns-repeated")
        if element.get(_TABLE + "visibility", "visible") != "visible":
            self._marks.hidden_columns.update(range(first, min(self._width, 4 * MOST_COLUMNS)))

    def add_row(self, element: Element) -> None:
        top, self._height = self._height, self._height + _count(element, "rows-repeated")
        left, before = 0, len(self._corners)
        for cell in element:
            right = left + _count(cell, "columns-repeated") - 1
            self._add_cell(cell, Range(top, left, self._height - 1, right))
            left = right + 1
        visibility = element.get(_TABLE + "visibility", "visible")
        if visibility != "visible" and len(self._corners) > before:
            check_shape(self._height, 1)
            rows = self._marks.filtered_rows if visibility == "filter" else self._marks.hidden_rows
            rows += range(top, self._height)

    def _add_cell(self, cell: Element, place: Range) -> None:
        kind = cell.get(_OFFICE + "value-type")
        if kind is None:
            # A formula that gave an empty text has no type either, but has a paragraph.
            if _TABLE + "formula" in cell.attrib and not len(cell):
                self._marks.uncalculated.append(place)
            return
        self._corners.append((place.bottom, place.right))
        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
        if down or across:
            self._marks.merges.append(Range(place.top, place.left, place.top + down, place.left + across))
        if cell.get(_CALC_TYPE) == "error":
            self._texts.append((place, error_text("".join(cell.itertext()))))
        elif kind == "time" and (parts := _DURATION.fullmatch(cell.get(_OFFICE + "time-value", ""))):
            days = sum(
                float(part or 0) / per for part, per in zip(parts.groups()[1:], (1, 24, 1440, 86_400), strict=True)
            )
            self._texts.append((place, duration_text(-days if parts[1] else days)))

    def finish(self, name: str) -> Marks:
        rows, columns = np.array(self._corners, np.int64).reshape(-1, 2).T
        check_density(name, rows, columns)
        for (top, left, bottom, right), text in self._texts:
            for column in range(left, right + 1):
                self._marks.texts[column] |= dict.fromkeys(range(top, bottom + 1), text)
        return self._marks


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
