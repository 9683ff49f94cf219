"""Rows with values in them that belong to the header all the same: years, codes and the details of an export."""

from __future__ import annotations

import re
from itertools import pairwise
from statistics import median

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_number
from engine.data.read.layout.line import YEAR, Line

_ABOUT = re.compile(
    r".*[:：]|.*\b(units?|multiplier|scale|decimals|obs|observations|source|frequency|updated?|start|end|ticker)\.?|"
    r".*(単位|单位|단위|出典|頻度|期種|開始期|終了期|更新日)",
    re.IGNORECASE,
)
_DETAIL = re.compile(
    _ABOUT.pattern + r"|.*\b(year|code|id|identifier|jahr|année|año)|.*(年度?|年次|年份|コード|番号|代码|코드|연도)",
    re.IGNORECASE,
)
_LABELS_NAME = re.compile(
    r"(.*[ _])?(id|name|label|sample|subject|item|group|country|region|date|time|period|dose|wavelength|probe)|"
    r".+名|名前|試料|サンプル|項目|地域|都道府県|日付",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_FRACTION = re.compile(r"[.,](?![0-9]{3}$)[0-9]|^-?0[.,]")
_MOST_ROWS = 15


class BodyColumns:
    """What the columns hold further down, where the rows are surely data."""

    def __init__(self, body: list[Line]) -> None:
        self._body = body
        self.numbers, self.dates, self.labels = set[int](), set[int](), set[int]()
        for index in set().union(*(line.filled for line in body)):
            values = self.values(index)
            words = sum(index in line.words for line in body)
            if len(values) > words:
                (self.numbers if is_number(values[-1]) else self.dates).add(index)
            elif words == len(body):
                self.labels.add(index)

    def values(self, index: int) -> list[str]:
        return [line.cells[index] for line in self._body if index in line.values]

    def is_far(self, index: int, cell: str) -> bool:
        """Whether a plain number is of another size than all of its column."""
        sizes = [abs(size) for size in map(_plain, self.values(index)) if size is not None]
        size = _plain(cell)
        return size is not None and bool(sizes) and not min(sizes) / 3 <= abs(size) <= 3 * max(sizes)

    def has_fractions(self, index: int) -> bool:
        values = self.values(index)
        return 2 * sum(bool(_FRACTION.search(value)) for value in values) > len(values)


def _plain(cell: str) -> float | None:
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", cell):
        return float(cell.replace(",", ""))
    return float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else None


def more_header(lines: list[Line], start: int) -> tuple[list[int], int]:
    """From `start` on: the rows that help to name the columns, and the first row of data."""
    rows = [row for row in range(start, len(lines)) if lines[row].filled and not lines[row].is_remark]
    if not rows or _is_plain_row(lines[rows[0]], lines[rows[-1]]):
        return [], start
    data = [row for row in rows[: 3 * _MOST_ROWS] if lines[row].values]
    if len(data) < 3:
        return [], start
    # The sample ends before a later table, which may have other columns.
    gaps = [place for place, (row, below) in enumerate(pairwise(data), 1) if below > row + 2 and place > 3]
    data = data[: min(gaps, default=len(data))]
    columns = BodyColumns([lines[row] for row in data[len(data) // 2 :][-8:]])
    naming: list[int] = []
    end = start
    for row in rows[:_MOST_ROWS]:
        line = lines[row]
        if row >= data[-2]:
            break
        if _is_of_years(line, columns) or (row > rows[0] and _is_of_names(line, columns)):
            naming.append(row)
        elif not _is_detail(line, columns):
            # A doubtful row is skipped only if one below it belongs to the header beyond doubt.
            whole = all(line.cells[index].isdigit() for index in line.filled & columns.numbers)
            if _keys(line, columns) or (whole and _lacks_label(line, columns)):
                continue
            break
        end = row + 1
    return naming, end


def _is_plain_row(line: Line, later: Line) -> bool:
    """Whether it has a fraction and is laid out like a later row, which spares most files a closer look."""
    alike = line.values == later.values and line.words == later.words
    return alike and any(re.fullmatch(r"-?[0-9]{1,3}[.,][0-9]+", cell) for cell in line.cells)


def describes_columns(line: Line) -> bool:
    """Whether the row's label, such as “Source” or “Last updated”, says that it is about the columns."""
    return bool(line.filled) and bool(_ABOUT.fullmatch(line.cells[min(line.filled)]))


def _is_of_years(line: Line, columns: BodyColumns) -> bool:
    places = line.filled & columns.numbers - _keys(line, columns)
    if not places or not all(YEAR.fullmatch(line.cells[index]) for index in places):
        return False
    if all(YEAR.fullmatch(value) for index in places for value in columns.values(index)):
        return False
    far = any(columns.is_far(index, line.cells[index]) or columns.has_fractions(index) for index in places)
    return _has_detail_label(line, columns) or (far and len(places) > 1 and _lacks_label(line, columns))


def _is_of_names(line: Line, columns: BodyColumns) -> bool:
    names = {line.cells[index] for index in line.words & columns.numbers}
    full = 2 * len(names) > len(columns.numbers) and columns.labels <= line.filled
    return full and not line.values and not describes_columns(line) and not _keys(line, columns)


def _is_detail(line: Line, columns: BodyColumns) -> bool:
    """Dates over numbers, a row of codes, or a label such as “Series ID” beside what is unlike the data."""
    keys, labelled = _keys(line, columns), _has_detail_label(line, columns)
    places = sorted(line.filled & columns.numbers - keys)
    cells = [line.cells[index] for index in places]
    if not cells:
        return bool(keys) and line.filled == keys
    if all(is_date(cell) and not is_number(cell) for cell in cells):
        return len(cells) > 1 or bool(keys) or labelled
    if not line.values:
        over_dates = (line.cells[key] for key in keys & columns.dates)
        names = any(len(set(cells)) > 1 or _LABELS_NAME.fullmatch(cell) for cell in over_dates)
        return bool(line.words & set(places)) and (labelled or names)
    return (bool(keys) and labelled) or _counts_columns(line) or _is_of_codes(line, places, columns)


def _counts_columns(line: Line) -> bool:
    cells = [cell.translate({ord("（"): "(", ord("）"): ")"}) for cell in line.cells if cell]
    return len(cells) > 2 and cells == [f"({number + 1})" for number in range(len(cells))]


def _is_of_codes(line: Line, places: list[int], columns: BodyColumns) -> bool:
    codes = [line.cells[index] for index in places]
    if not all(code.isascii() and code.isdigit() for code in codes):
        return False
    far = sum(map(columns.is_far, places, codes)) / len(places)
    counting = len(codes) > 2 and int(codes[0]) < 5 and {int(b) - int(a) for a, b in pairwise(codes)} == {1}
    if _lacks_label(line, columns):
        alike = len(set(codes)) == len(codes) > 1 == len(set(map(len, codes)))
        return (alike and (far == 1 or all(code[0] == "0" != code for code in codes))) or (counting and far > 0.5)
    labelled = _has_detail_label(line, columns) and not describes_columns(line)
    return far > 0.5 and (labelled or (counting and len(codes) > 3 and far == 1))


def _keys(line: Line, columns: BodyColumns) -> set[int]:
    """The first column, if it holds dates or numbers and has a word here."""
    first = min(columns.numbers | columns.dates | columns.labels, default=0)
    return {first} & line.words - columns.labels if not re.search("[0-9]", line.cells[first]) else set()


def _has_detail_label(line: Line, columns: BodyColumns) -> bool:
    labels = (line.cells[index] for index in line.words if index not in columns.numbers - _keys(line, columns))
    return any(_DETAIL.fullmatch(label) and not re.search("[0-9]", label) for label in labels)


def _lacks_label(line: Line, columns: BodyColumns) -> bool:
    leading = columns.labels | columns.dates or {min(columns.numbers, default=0)}
    return not leading & line.filled


def signs_of_names(line: Line, body: list[Line]) -> int:
    """In how many ways a row of numbers, such as wavelengths or doses, is unlike the rows below it."""
    places, body = sorted(line.values), body[:20]
    steps, names = _steps(line, places), [line.cells[index] for index in places]
    if len(body) < 2 or not steps or len(set(names)) < len(names):
        return 0
    if len(steps) == 1 and (steps[0] < 0 or not line.words):
        return 0
    ordered = _in_order(steps)
    if not ordered and not (places[0] and all(map(str.isdigit, names))):
        return 0
    columns, below = BodyColumns(body), [_steps(other, places) for other in body]
    signs = [
        _is_even(steps) and 2 * sum(map(_is_even, below)) < len(below),
        ordered and len(steps) > 3 and 2 * sum(map(_in_order, below)) < len(below),
        ordered and len(steps) > 6 and (_is_even(steps) or not any(map(_in_order, below))),
        3 * sum(map(columns.is_far, places, names)) >= 2 * len(places),
        all(name.isdigit() for name in names) and 3 * sum(map(columns.has_fractions, places)) >= 2 * len(places),
        any(_is_name_over(line.cells[index], [other.cells[index] for other in body]) for index in line.words),
    ]
    # Numbers are likelier to be data when out of order, or without a label or a blank corner before them.
    return sum(signs) - (not ordered) - (places[0] == 0)


def _is_name_over(word: str, labels: list[str]) -> bool:
    """As “sample” is over anything, and any plain word over p1, p2 and p3."""
    return bool(_LABELS_NAME.fullmatch(word)) or (word.isalpha() and all(re.search("[0-9]", cell) for cell in labels))


def _steps(line: Line, places: list[int]) -> list[float]:
    numbers = [number for index in places if (number := _plain(line.cells[index])) is not None]
    return [b - a for a, b in pairwise(numbers)] if len(numbers) == len(places) else []


def _in_order(steps: list[float]) -> bool:
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _is_even(steps: list[float]) -> bool:
    return len(steps) > 1 and _in_order(steps) and max(steps) - min(steps) <= 0.01 * abs(median(steps))
