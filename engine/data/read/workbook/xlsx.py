"""The marks of an xlsx sheet, gathered in one pass over its XML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from posixpath import basename, dirname, join, normpath
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from engine.data.read.workbook.extent import XlsxExtent, blocks
from engine.data.read.workbook.marks import Marks, Range, duration_text, error_text

_NS = "(?:[A-Za-z0-9]+:)?"
_TRUE = """=["'](?:1|true)["']"""
_FORMULA = rf"<{_NS}f(?:\s[^>]*)?(?:/>|>[^<]*</{_NS}f>)\s*"
_VALUE = rf"<{_NS}v(?:\s[^>]*)?>[^<]+"
_NO_VALUE = rf"(?:<{_NS}v\s*/>|<{_NS}v></|</{_NS}c>)"
_FORMULA_ENDS = (r"f>\s*", r"si=[^>]*/>\s*")
"""A formula that shares another's text is an empty tag."""
_ZERO = rf"<{_NS}v>0</{_NS}v>"
_ERROR = """t=["']e["']"""
_LONG_NUMBER = r"v>[-0-9]*(?:\.[0-9]{10}|[.0-9]*[eE])"

# Formats that a workbook uses by number, without spelling them out: ECMA-376 part 1, 18.8.30.
_BUILT_IN_TIMES = dict.fromkeys(map(str, (18, 19, 20, 21, 32, 33, 45, 47)), "h:mm") | {"46": "[h]:mm:ss"}
_EAST_ASIAN_DATES = frozenset(map(str, (*range(27, 32), *range(34, 37), *range(50, 59))))
_MOST_CLOCK_DAYS = 1000
"""A larger value under a format such as h:mm is a date of which only the time is shown."""


class Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.lower(): name for name in archive.namelist()}
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = self._links("xl/workbook.xml")
        self._parts = {
            sheet.get("name", ""): links[link]
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in links
        }
        settings = {key: value in ("1", "true") for part in book for key, value in part.items()}
        self._epoch = datetime(1904, 1, 1) if settings.get("date1904") else datetime(1899, 12, 30)
        # Excel lists the formulas that it has calculated. Other programs ask it to calculate them, and store 0.
        asks = settings.get("fullCalcOnLoad") or not settings.get("calcOnSave", True)
        self._awaits_calculation = asks and "xl/calcchain.xml" not in self._members
        self._styles = dict(self._time_styles())

    def scan(self, sheet: str) -> tuple[Marks, bool]:
        """A sheet's marks, and whether it may hold numbers of over nine decimals. Refuses one that is too empty."""
        if (part := self._parts.get(sheet)) is None:
            return Marks(), True
        marks, extent, long_numbers = Marks(), XlsxExtent(), False
        head, block, hidden = b"", b"", list[int]()
        lacking = f"(?:{_NO_VALUE}|{_ZERO})" if self._awaits_calculation else _NO_VALUE
        has_blank_formulas = False
        for block, text in blocks(self._archive, part):
            head = head or block[: block.find(b"sheetData")]
            extent.add(block, text)
            # Each of these searches starts with fixed letters, which makes it many times as fast as a general one.
            long_numbers = long_numbers or _has(text, _LONG_NUMBER)
            has_blank_formulas = has_blank_formulas or any(_has(text, end + lacking) for end in _FORMULA_ENDS)
            if _has(text, "hidden" + _TRUE):
                rows = text.str.extract_all(rf"<{_NS}row\s[^>]*hidden{_TRUE}[^>]*>")[0]
                hidden += (rows.str.extract(_attribute("r", "[0-9]{1,9}")).drop_nulls().cast(pl.Int64) - 1).to_list()
            self._add_times(marks, text)
            if _has(text, _ERROR):
                for row, column, value in _cells(text, _ERROR, f"(?:{_FORMULA})?{_VALUE}")[:, :3].rows():
                    marks.texts[column][row] = error_text(value)
        extent.check(self._archive, part, sheet)
        start, end = head.decode("latin-1"), block[block.rfind(b"sheetData") :].decode("latin-1")
        marks.merges = _ranges(re.findall(rf"<{_NS}mergeCell{_attribute('ref')}", end))
        marks.hidden_columns = _hidden_columns(start)
        marks.uncalculated = self._uncalculated(part) if has_blank_formulas else []
        filters = self._filters(part, start, end) if hidden else []
        for row in hidden:
            (marks.filtered_rows if any(row in rows for rows in filters) else marks.hidden_rows).append(row)
        return marks, long_numbers

    def _uncalculated(self, part: str) -> list[Range]:
        """Formulas without a value, and those of a column in which all have 0. An empty text is a result."""
        content = _FORMULA + (f"(?:{_NO_VALUE}|{_VALUE})" if self._awaits_calculation else _NO_VALUE)
        formulas = pl.concat(_cells(text, "", content) for _block, text in blocks(self._archive, part))
        only_zeros = (pl.col("value").fill_null("0") == "0").all().over("column")
        lacking = formulas.filter(pl.col("type").ne_missing("str"), pl.col("value").is_null() | only_zeros)
        single = lacking.filter(pl.col("array").is_null()).select("row", "column").rows()
        return [Range(*place, *place) for place in single] + _ranges(lacking["array"].drop_nulls().to_list())

    def with_errors_as_text(self) -> bytes:
        """A copy of the file. The reader fails on any error newer than Excel 2003's, such as #SPILL!."""
        copy = BytesIO()
        with ZipFile(copy, "w") as archive:
            for name in dict.fromkeys(self._archive.namelist()):
                content = self._archive.read(name)
                is_sheet = name in self._parts.values()
                archive.writestr(name, re.sub(b" " + _ERROR.encode(), b' t="str"', content) if is_sheet else content)
        return copy.getvalue()

    def _links(self, part: str) -> dict[str, str]:
        """The members that a part refers to, by the ids of the references."""
        listed = self._members.get(f"{dirname(part)}/_rels/{basename(part)}.rels".lower())
        return {
            link.get("Id", ""): member
            for link in (ElementTree.fromstring(self._archive.read(listed)) if listed else ())
            if (member := self._members.get(normpath(join(dirname(part), link.get("Target", ""))).lstrip("/").lower()))
        }

    def _time_styles(self) -> Iterator[tuple[str, str]]:
        """The styles that make a number a "time", an "elapsed" time, or a "date" that the reader does not know."""
        if "xl/styles.xml" not in self._members:
            return
        styles = ElementTree.fromstring(self._archive.read(self._members["xl/styles.xml"]))
        own = {code.get("numFmtId", ""): code.get("formatCode", "") for code in styles.iterfind("{*}numFmts/*")}
        codes = _BUILT_IN_TIMES | own
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*")):
            number = style.get("numFmtId", "")
            code = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', "", codes.get(number, "").lower())
            if re.search(r"\[[hms]+\]", code):
                yield str(index), "elapsed"
            elif re.search("[hs]", code) and not re.search("[y#]", code):
                yield str(index), "time"
            elif number in _EAST_ASIAN_DATES and number not in own:
                yield str(index), "date"

    def _add_times(self, marks: Marks, text: pl.Series) -> None:
        styled = f"""s=["'](?:{"|".join(self._styles)})["']"""
        if not self._styles or not _has(text, styled):
            return
        cells = _cells(text, styled, f"(?:{_FORMULA})?{_VALUE}")
        days = pl.col("value").cast(pl.Float64, strict=False)
        cells = cells.filter(pl.col("type").fill_null("n") == "n", days.abs() < 2e6)
        for row, column, value, style in cells.select("row", "column", days, "style").rows():
            kind = self._styles[style]
            if kind == "elapsed" or value < (_MOST_CLOCK_DAYS if kind == "time" else 1):
                marks.texts[column][row] = duration_text(value)
            else:
                moment = self._epoch + timedelta(milliseconds=round(value * 86_400_000))
                marks.texts[column][row] = str(moment).removesuffix(" 00:00:00")

    def _filters(self, part: str, start: str, end: str) -> list[range]:
        """The rows under each filter that has a condition: the sheet's, and those of its tables."""
        tables = [member for member in self._links(part).values() if "/tables/" in member]
        texts = [re.sub("(?s)customSheetViews>.*customSheetViews>", "", end)]
        texts += [self._archive.read(member).decode("latin-1") for member in tables]
        pattern = rf"<{_NS}autoFilter[^>]*?{_attribute('ref')}[^>/]*>\s*(?:<[^>]*/>\s*)*<{_NS}filterColumn[^>/]*>"
        found = _ranges(re.findall(pattern, "".join(texts)))
        if not found and re.search("filterMode" + _TRUE, start):  # An advanced filter keeps its conditions in cells.
            return [range(2**20)]
        return [range(top + 1, bottom + 1 if bottom > top else 2**20) for top, _left, bottom, _right in found]


def _has(text: pl.Series, pattern: str) -> bool:
    return bool(text.str.contains(pattern).item())


def _attribute(name: str, value: str = """[^"']*""") -> str:
    return rf"""\s{name}=["']({value})["']"""


def _cells(text: pl.Series, attribute: str, content: str) -> pl.DataFrame:
    """The cells whose tag has an attribute and whose content starts so. Both are regular expressions."""
    tag = rf"<{_NS}c(?:\s[^>]*)?\s{attribute}(?:[^>]*[^/>])?>\s*"
    found = text.str.extract_all(tag + content)[0]
    place = found.str.extract_groups(r"""^[^>]*\sr=["']([A-Z]{1,3})([0-9]{1,9})""").struct.unnest()
    columns = {name: _column_index(name) for name in place["1"].drop_nulls().unique()}
    cells = {
        "row": place["2"].cast(pl.Int64) - 1,
        "column": place["1"].replace_strict(columns, default=None, return_dtype=pl.Int64),
        "value": found.str.extract(rf"<{_NS}v(?:\s[^>/]*)?>([^<]+)$"),
        "type": found.str.extract("^[^>]*" + _attribute("t")),
        "style": found.str.extract("^[^>]*" + _attribute("s")),
        "array": found.str.extract(r"""\st=["']array["']""" + _attribute("ref")),
    }
    return pl.DataFrame(cells).drop_nulls("row")


def _hidden_columns(start: str) -> set[int]:
    hidden: set[int] = set()
    for tag in re.findall(rf"<{_NS}col\s[^>]*>", start):
        first, last = (re.search(_attribute(name, "[0-9]{1,5}"), tag) for name in ("min", "max"))
        if first and last and re.search(rf"""\shidden{_TRUE}|\swidth=["']0["']""", tag):
            hidden.update(range(int(first[1]) - 1, int(last[1])))
    return hidden


def _ranges(references: list[str]) -> list[Range]:
    """From such as A1:C4."""
    corners = (re.findall(r"([A-Z]{1,3})\$?([1-9][0-9]{0,8})", reference) for reference in references)
    return [
        Range(int(ends[0][1]) - 1, _column_index(ends[0][0]), int(ends[-1][1]) - 1, _column_index(ends[-1][0]))
        for ends in corners
        if ends
    ]


@cache
def _column_index(name: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(name))) - 1
