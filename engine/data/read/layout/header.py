"""Where a table starts among titles and remarks, and which rows are its header."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import CURRENCIES, UNITS
from engine.data.read.layout.details import describes_columns, more_header, signs_of_names
from engine.data.read.layout.line import YEAR, Line

_UNIT = re.compile(
    r"[(\[（{].*[)\]）}]|%|％|[^\s/]{1,4}/[^\s/]{1,4}|[千万百億]+.|count|units?|deg[CFKT]|単位.*", re.IGNORECASE
)
_ITEM_CODE = re.compile(r"[A-Z]{1,3}[0-9]{2,}|(?=.*[0-9]{2})[A-Z][A-Z0-9_'./@-]{6,}")


@dataclass(frozen=True)
class Header:
    rows: tuple[int, ...]
    """All rows of names, groups and units, from the top."""
    main: int | None
    """The one that names the columns."""
    start: int
    """The first row of data."""
    numeric: frozenset[int]
    """The columns that start with numbers or dates."""
    details: int = 0
    """Rows of export details between the names and the data."""
    signs: int = 0
    """For a first row of numbers: in how many ways it is unlike the data. Two make it the names."""


def find_header(lines: list[Line], given: int | None, all_rows: bool = False) -> Header:
    """`given` counts from 1, and is 0 for a table without names. With `all_rows`, details under the names are data."""
    plain = _found_header(lines)
    found = plain if all_rows else _with_details(lines, plain)
    if given is None:
        return found
    if given == (0 if found.main is None else found.main + 1):
        return replace(found, signs=0)
    if given == 0:
        return Header((), None, min(found.rows, default=found.start), found.numeric)
    chosen = Header((given - 1,), given - 1, given, _numeric(lines[given:]))
    return chosen if all_rows else replace(_with_details(lines, chosen), main=chosen.main)


def _with_details(lines: list[Line], header: Header) -> Header:
    """The header with the rows of years, codes and export details that follow it."""
    if header.main is None:
        return header
    naming, start = more_header(lines, header.start)
    if start == header.start:
        return header
    rows = (*header.rows, *naming)
    main = max([header.main, *(row for row in naming if not lines[row].values)], key=lambda row: name_score(lines[row]))
    details = sum(bool(lines[row].filled) for row in range(header.start, start)) - len(naming)
    return Header(rows, main, start, _numeric(lines[start : start + 60]) | header.numeric, details)


def _found_header(lines: list[Line]) -> Header:
    shown = [row for row, line in enumerate(lines) if line.filled and not line.is_remark]
    runs = _runs_of_data(lines, shown)
    if not runs:
        return _header_of_words(lines, shown)
    run = runs[0]
    for later in runs[1:]:
        if _is_preamble(lines, run, later):
            run = later
    first, numeric = run[0], _numeric([lines[row] for row in run[1:] or run])
    used = set().union(*(lines[row].filled for row in run))
    labels = _labels_above(lines, first, numeric, used)
    covered = any(len(lines[row].filled) >= len(lines[first].filled) - 1 > 0 for row in labels)
    if not covered and _names_with_numbers(lines[first], [lines[row] for row in run[1:]], numeric):
        return Header((*labels, first), first, first + 1, numeric)
    signs = 0 if covered else signs_of_names(lines[first], [lines[row] for row in run[1:]])
    remarked = _header_in_remark(lines, first, numeric, used)
    if signs > 1 and remarked.main is None:
        return Header((*labels, first), first, first + 1, numeric, signs=signs)
    if labels and len(run) > 1 and is_unit_row(lines[first], numeric):
        labels.append(first)
    if len(labels) > max(2, min(6, len(run) + 1)):
        labels = labels[:1] if len(lines[labels[0]].filled) >= len(lines[labels[-1]].filled) else labels[-1:]
    if not labels:
        return remarked if remarked.main is not None else replace(remarked, signs=max(signs, 0))
    main = _row_of_names(lines, labels, used)
    start = labels[-1] + 1
    if start < first and lines[start].filled and all(set(cell) <= set("-=:") for cell in lines[start].cells):
        labels, start = [*labels, start], start + 1
    return Header(tuple(labels), main, start, numeric)


def _row_of_names(lines: list[Line], labels: list[int], used: set[int]) -> int:
    """The fullest of the header's rows, unless it describes the columns or is a logger's line about itself."""
    rows = [row for row in labels if row == labels[0] or not describes_columns(lines[row])]
    top = lines[rows[0]]
    if top.values and top.words - used and any(lines[row].words == used for row in rows[1:]):
        rows = rows[1:]
    return max(rows, key=lambda row: name_score(lines[row]))


def _runs_of_data(lines: list[Line], shown: list[int]) -> list[list[int]]:
    """Rows that hold values, in runs that each row of several words ends."""
    runs: list[list[int]] = [[]]
    for row in shown:
        line = lines[row]
        if line.values:
            runs[-1].append(row)
        elif len(line.words) > 1 and runs[-1]:
            last = lines[runs[-1][-1]]
            if line.words & last.values or len(line.filled) > len(last.filled):
                runs.append([])
    return [run for run in runs if run]


def _is_preamble(lines: list[Line], run: list[int], later: list[int]) -> bool:
    """Whether `run` is only details such as “Exported, 2024-01-31” above the table that `later` belongs to."""
    width, later_width = (max(len(lines[row].filled) for row in rows) for rows in (run, later))
    names = max((lines[row] for row in range(run[-1] + 1, later[0])), key=lambda line: len(line.words))
    if (
        len(run) > 30
        or len(names.words) < later_width - 1
        or any(line.cells == names.cells for line in lines[: run[0]])
    ):
        return False
    above = [line for line in lines[: run[0]] if not line.is_remark and line.words & lines[run[0]].values]
    named = max((len(line.filled) for line in above if len(line.filled) > 1), default=0)
    gap = any(not line.filled for line in lines[run[-1] : later[0]])
    details = all(min(lines[row].filled) in lines[row].words or len(lines[row].filled) == 1 for row in run)
    if named >= width:
        pairs = named == 2 and details and len(run) < len(later) and above[-1].filled == lines[run[0]].filled
        return pairs and (gap or named < later_width)
    if len(run) == 1:
        return bool(lines[run[0]].words) or width < later_width
    return details and (width < later_width or (gap and width <= 2))


def _numeric(lines: list[Line]) -> frozenset[int]:
    values = Counter(index for line in lines for index in line.values)
    words = Counter(index for line in lines if line.values for index in line.words)
    return frozenset(index for index, count in values.items() if count >= words[index])


def _labels_above(lines: list[Line], first: int, numeric: frozenset[int], used: set[int]) -> list[int]:
    """The rows of names, groups and units over the first row with a value."""
    labels: list[int] = []
    for row in reversed(range(first)):
        line = lines[row]
        if line.is_remark or not line.filled:
            if any(len(lines[label].words) > 1 and not is_unit_row(lines[label], numeric) for label in labels):
                break
        elif _joins_header(line, [lines[label] for label in labels], numeric, used):
            labels.insert(0, row)
        elif labels:
            break
    # “Oslo, pending, pending” under the names is a row of data.
    while len(labels) > 1 and _is_data_in_words(lines[labels[-1]], lines[labels[-2]], numeric):
        labels.pop()
    if len(labels) == 1 and len(lines[labels[0]].filled) == 1:
        alone = lines[labels[0]]
        if len(used) > 2 or (len(used) == 2 and labels[0] + 1 < first and not lines[first - 1].filled):
            return []
        return labels if alone.words else []
    if not labels:
        named = [
            row for row in range(first) if not lines[row].is_remark and len(lines[row].words) >= max(1, len(used) - 1)
        ]
        return named[:1] if len(used) > 2 or named == [first - 1] else []
    return labels


def _joins_header(line: Line, below: list[Line], numeric: frozenset[int], used: set[int]) -> bool:
    if len(line.filled) == 1:
        return not below and bool(line.words & numeric) and (len(used) < 3 or is_unit_row(line, numeric))
    over_units = bool(below) and is_unit_row(below[0], numeric) and len(line.words) > 1
    return bool(line.words & numeric) or over_units or (bool(below) and _is_group_of_years(line))


def _is_group_of_years(line: Line) -> bool:
    return len(line.values) > 1 and all(YEAR.fullmatch(line.cells[index]) for index in line.values)


def _is_data_in_words(line: Line, above: Line, numeric: frozenset[int]) -> bool:
    texts = {line.cells[index] for index in line.words & numeric}
    if is_unit_row(line, numeric) or len(set(above.cells) - {""}) < len(line.filled) or not numeric <= above.filled:
        return False
    typos = all(re.match(r"[<>~≈]|[0-9]", cell) for cell in texts)
    return typos or (len(texts) == 1 and bool(line.words - numeric) and not above.values and len(above.filled) > 2)


def is_unit_row(line: Line, numeric: frozenset[int]) -> bool:
    cells = [line.cells[index] for index in line.words & numeric]
    units = sum(cell in UNITS or cell in CURRENCIES or bool(_UNIT.fullmatch(cell)) for cell in cells)
    return units > len(line.values) and 2 * units >= len(cells)


def _names_with_numbers(line: Line, body: list[Line], numeric: frozenset[int]) -> bool:
    """Whether a first row with values in it is a row of names all the same: “country, 2019, 2020” or “, 0, 1”."""
    if any(not re.search("[0-9]", line.cells[index]) for index in line.words & numeric):
        return True
    if len(line.words & numeric) > len(line.values):
        return True
    places = sorted(line.values)
    names = [line.cells[index] for index in places]
    below = [other.cells[index] for other in body for index in places if index in other.values]
    if len(names) < 2 or not below:
        return False
    if all(map(is_date, names)):
        return not any(map(is_date, below))
    if all(map(YEAR.fullmatch, names)):
        steps = {int(b[:4]) - int(a[:4]) for a, b in pairwise(names)}
        years_below = sum(bool(YEAR.fullmatch(cell)) for cell in below)
        return all(0 < abs(step) <= 10 for step in steps) and 2 * years_below < len(below)
    from_zero, from_one = (names == [str(start + step) for step in range(len(names))] for start in (0, 1))
    under_index = from_zero and places[0] == 1 and not line.cells[0] and bool(body[0].cells[0])
    fractions = sum(bool(re.search("[.,]", cell)) for cell in below)
    counted = from_zero or (from_one and len(names) > 2 and bool(line.words))
    return under_index or (counted and fractions >= (len(below) / 2 if len(names) > 2 else len(below)))


def name_score(line: Line) -> tuple[int, int]:
    cells = [line.cells[index] for index in line.words | line.values]
    names = [cell for cell in cells if not _UNIT.fullmatch(cell) and not _ITEM_CODE.fullmatch(cell)]
    names = [cell for cell in names if cell not in UNITS and cell not in CURRENCIES]
    return len(names), len(set(names))


def _header_in_remark(lines: list[Line], first: int, numeric: frozenset[int], used: set[int]) -> Header:
    """NumPy and gnuplot write the names as the last comment, and a first column may be called #."""

    def fits(row: int) -> bool:
        line = lines[row]
        wide = line.filled == used or (line.filled > used and not line.cells[0].startswith(("# ", "//")))
        return line.is_remark and line.cells[0][0] in "#/" and wide and len(used) > 1

    above = [row for row in range(first) if not re.fullmatch(r"[-#/=*_\s]*", "".join(lines[row].cells))]
    # Sentences may follow the names, but a sentence with commas in it has no names.
    short = [row for row in above[-4:] if fits(row) and all(cell.count(" ") < 3 for cell in lines[row].cells)]
    if short and all(lines[row].is_remark and len(lines[row].filled) == 1 for row in above if row > short[-1]):
        above = above[: above.index(short[-1]) + 1]
    if above and fits(above[-1]):
        over_units = len(above) > 1 and fits(above[-2]) and _has_units(lines[above[-1]], lines[above[-2]])
        rows = above[-2:] if over_units else above[-1:]
        return Header(tuple(rows), rows[0], first, numeric)
    # Rows of data whose values are all missing may come first.
    while first and lines[first - 1].filled - lines[first - 1].words and not lines[first - 1].values:
        first -= 1
    return Header((), None, first, numeric)


def _has_units(line: Line, above: Line) -> bool:
    return name_score(line)[0] < min(len(line.filled) * 2 / 3, name_score(above)[0])


def _header_of_words(lines: list[Line], shown: list[int]) -> Header:
    """With no numbers to go by, the first row that is about as wide as any has the names."""
    if not shown:
        return Header((), None, len(lines), frozenset())
    widest = max(len(lines[row].filled) for row in shown)
    main = next(row for row in shown if 2 * len(lines[row].filled) > widest or len(lines[row].filled) > 1)
    return Header((main,), main, main + 1, frozenset())
