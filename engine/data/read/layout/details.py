"""Rows with values in them that belong to the header all the same: years, codes and the details of an export."""

from __future__ import annotations

import re
from itertools import pairwise
from statistics import median

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_number
from engine.data.read.layout.line import YEAR, Line

_DETAIL = re.compile(
    r".*[:：]|.*\b(years?|code|id|identifier|units?|multiplier|scale|decimals|obs|observations|jahr|année|año)\.?|"
    r".*(年度?|年次|年份|コード|番号|単位|单位|代码|코드|연도)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_FRACTION = re.compile(r"[.,](?![0-9]{3}$)[0-9]|^-?0[.,]")
_MOST_ROWS = 15


class Columns:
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
    data = [row for row in rows[: 3 * _MOST_ROWS] if lines[row].values]
    if len(data) < 3:
        return [], start
    # The sample ends before a later table, which may have other columns.
    gaps = [place for place, (row, below) in enumerate(pairwise(data), 1) if below > row + 2 and place > 3]
    data = data[: min(gaps, default=len(data))]
    columns = Columns([lines[row] for row in data[len(data) // 2 :][-8:]])
    naming: list[int] = []
    end = start
    for row in rows[:_MOST_ROWS]:
        line = lines[row]
        if row >= data[-2]:
            break
        if _is_of_years(line, columns) or (end > start and _is_of_names(line, columns) and not columns.dates):
            naming.append(row)
        elif not _is_detail(line, columns):
            if _may_be_detail(line, columns):
                continue
            break
        end = row + 1
    return naming, end


def _is_of_years(line: Line, columns: Columns) -> bool:
    places = line.filled & columns.numbers - _keys(line, columns)
    if not places or not all(YEAR.fullmatch(line.cells[index]) for index in places):
        return False
    if all(YEAR.fullmatch(value) for index in places for value in columns.values(index)):
        return False
    far = any(columns.is_far(index, line.cells[index]) or columns.has_fractions(index) for index in places)
    return _has_detail_label(line, columns) or (far and len(places) > 1 and _lacks_label(line, columns))


def _is_of_names(line: Line, columns: Columns) -> bool:
    names = {line.cells[index] for index in line.words & columns.numbers}
    return not line.values and 2 * len(names) > len(columns.numbers) and columns.labels <= line.filled


def _is_detail(line: Line, columns: Columns) -> bool:
    """Dates over numbers, the columns' own numbers, or a label such as “Series ID” beside what is unlike the data."""
    keys = _keys(line, columns)
    places = sorted(line.filled & columns.numbers - keys)
    cells = [line.cells[index] for index in places]
    if not cells:
        return False
    if len(line.filled) > 2 and [cell.strip("()（）") for cell in line.cells if cell.startswith(("(", "（"))] == [
        str(number + 1) for number in range(len(line.filled))
    ]:
        return True
    if all(is_date(cell) and not is_number(cell) for cell in cells):
        return len(cells) > 1 or bool(keys) or _has_detail_label(line, columns)
    if keys and (_has_detail_label(line, columns) or (keys <= columns.dates and not line.values and line.words > keys)):
        return True
    numbers = [re.sub(r"^[(\[（]|[)\]）]$", "", cell) for cell in cells]
    if not all(number.isascii() and number.isdigit() for number in numbers):
        return False
    far = sum(map(columns.is_far, places, numbers)) / len(places)
    if len(cells) > 2 and int(numbers[0]) < 5 and {int(b) - int(a) for a, b in pairwise(numbers)} == {1}:
        return numbers != cells or (far > 0.5 and (_lacks_label(line, columns) or (len(cells) > 3 and far == 1)))
    return far > 0.5 and _has_detail_label(line, columns)


def _may_be_detail(line: Line, columns: Columns) -> bool:
    """Such a row is skipped only if a row below it is a detail beyond doubt."""
    return bool(_keys(line, columns))


def _keys(line: Line, columns: Columns) -> set[int]:
    """The first column, if it holds dates or numbers and has a word here."""
    first = min(columns.numbers | columns.dates | columns.labels, default=0)
    return {first} & line.words - columns.labels if not re.search("[0-9]", line.cells[first]) else set()


def _has_detail_label(line: Line, columns: Columns) -> bool:
    return any(
        _DETAIL.fullmatch(line.cells[index]) and not re.search("[0-9]", line.cells[index]) for index in line.words
    )


def _lacks_label(line: Line, columns: Columns) -> bool:
    leading = columns.labels | columns.dates or {min(columns.numbers)}
    return not leading & line.filled


def signs_of_names(line: Line, body: list[Line]) -> int:
    """In how many ways a row of numbers in order, such as wavelengths or doses, is unlike the rows below it."""
    places = sorted(line.values)
    steps = _steps(line, places)
    if len(body) < 2 or not _in_order(steps) or (len(steps) == 1 and (steps[0] < 0 or not line.words)):
        return 0
    columns, below = Columns(body[:20]), [_steps(other, places) for other in body[:20]]
    names = [line.cells[index] for index in places]
    signs = [
        _is_even(steps) and 2 * sum(map(_is_even, below)) < len(below),
        len(steps) > 3 and 2 * sum(map(_in_order, below)) < len(below),
        len(steps) > 6 and (_is_even(steps) or not any(map(_in_order, below))),
        3 * sum(map(columns.is_far, places, names)) >= 2 * len(places),
        all(name.isdigit() for name in names) and 3 * sum(map(columns.has_fractions, places)) >= 2 * len(places),
    ]
    # Without a label or a blank corner before them, numbers are likelier to be data.
    return sum(signs) - (places[0] == 0)


def _steps(line: Line, places: list[int]) -> list[float]:
    numbers = [number for index in places if (number := _plain(line.cells[index])) is not None]
    return [b - a for a, b in pairwise(numbers)] if len(numbers) == len(places) else []


def _in_order(steps: list[float]) -> bool:
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _is_even(steps: list[float]) -> bool:
    return len(steps) > 1 and _in_order(steps) and max(steps) - min(steps) <= 0.01 * abs(median(steps))
