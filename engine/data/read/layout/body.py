"""Which rows under the header are data: not empty rows, remarks, repeated names, footnotes or another table."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.parse.raw import Grid, rows_of
from engine.data.read.layout.header import Header
from engine.data.read.layout.line import Line

_FOOTNOTE = re.compile(
    r"[*†※©]|[(（]?(?:脚?注|出典|出所|資料|備考|単位)|(?:(?:foot)?notes?|sources?)\b|\(?[0-9]+ rows|[^:]+: ",
    re.IGNORECASE,
)
_PAGE = re.compile(r"\b(page|seite|cont(inued|'?d)|suite)\b|続き|つづき|续|頁|ページ|\bp\. ?[0-9]", re.IGNORECASE)
_MOST_TITLES = 4


@dataclass(frozen=True, eq=False)
class Body:
    rows: Ints
    empty: int = 0
    """Empty rows between rows of data."""
    remarks: int = 0
    """Comments, rules and repeats of the header."""
    footnotes: int = 0
    other_table: int | None = None
    """The row of its names."""
    heading: int | None = None
    """The first row among the data that follows an empty row and holds only a label."""


def find_body(grid: Grid, header: Header, head: list[Line], all_rows: bool = False) -> Body:
    """With `all_rows`, footnotes and later tables are data too."""
    filled = np.zeros(len(grid[0]), bool)
    for column in grid:
        filled |= column.filled
        if filled.all():
            break
    kept = filled.copy()
    kept[: header.start] = False
    text_rows = _without_values(grid, header, kept)
    names = [head[row].cells for row in header.rows]
    like_names = _rows_like_names(grid, header, head, filled, kept)
    remarks = _remarks(grid, np.union1d(text_rows, like_names), names)
    kept[remarks] = False
    text_rows = np.setdiff1d(text_rows, remarks, assume_unique=True)
    end, other = len(kept), None
    if not all_rows:
        page_titles, titled = _titled_tables(grid, header, head, np.append(remarks, like_names))
        kept[page_titles] = False
        remarks = np.union1d(remarks, page_titles)
        found = [titled, _other_table(grid, header, np.setdiff1d(text_rows, page_titles), filled, kept)]
        end, other = min(filter(None, found), default=(end, None))
    kept[end:] = False
    rows = np.flatnonzero(kept)
    footnotes = 0 if all_rows else _footnotes(grid, header, rows, filled)
    rows = rows[: len(rows) - footnotes]
    empty = int(np.count_nonzero(~filled[rows[0] : rows[-1]])) if len(rows) else 0
    heading = _heading(grid, header, text_rows[kept[text_rows] & (text_rows < rows[-1:].sum())], filled)
    return Body(rows, empty, int(np.count_nonzero(remarks < end)), footnotes, other, heading)


def _without_values(grid: Grid, header: Header, kept: Flags) -> Ints:
    """The rows in which no numeric column holds anything like a number: all that need a closer look."""
    suspect = kept.copy()
    numeric = [grid[index] for index in sorted(header.numeric)]
    for column in numeric:
        suspect &= ~column.numbers
        if not suspect[1000:].any():
            break
    rows = np.flatnonzero(suspect)
    for column in numeric:
        if len(rows):
            cells = column.take(rows)
            rows = np.delete(rows, np.append(cells.where(r"^[^\p{L}#]*\d"), np.flatnonzero(cells.numbers)))
    comments = grid[0].where("^# ")
    return np.union1d(rows, comments[kept[comments]])


def _rows_like_names(grid: Grid, header: Header, head: list[Line], filled: Flags, kept: Flags) -> Ints:
    """Where the names are years or other numbers: the rows that repeat them, or have others beside the same words."""
    if header.main is None or not (names := head[header.main]).values:
        return np.empty(0, np.int64)
    index = min(names.filled)
    column, cell = grid[index], names.cells[index]
    rows = column.rows[(column.texts == cell).to_numpy()]
    if cell.isascii() and cell.isdigit():
        rows = np.union1d(rows, np.flatnonzero(column.values == int(cell)))
    rows = rows[kept[rows]][:1000]
    found = [
        cells == names.cells
        or (
            bool(names.words)
            and all(cells[word] == names.cells[word] for word in names.words)
            and not filled[max(row - _MOST_TITLES, 0) : row].all()
        )
        for row, cells in zip(rows, rows_of(grid, rows), strict=True)
    ]
    return np.compress(found, rows)


def _titled_tables(grid: Grid, header: Header, head: list[Line], repeats: Ints) -> tuple[Ints, tuple[int, int] | None]:
    """Over repeated names: the rows that only head a page, and the start and names of a table with its own title."""
    pages: list[int] = []
    if header.main is None or not header.numeric or len(head[header.main].filled) < 2:
        return np.array(pages, np.int64), None
    names, own = head[header.main], {_title(line) for line in head[: header.main] if line.filled}
    for row in np.unique(repeats)[:1000].tolist():
        rows = np.arange(max(row - len(header.rows) - _MOST_TITLES, header.start), row + 1)
        *above, line = map(Line, rows_of(grid, rows))
        if not line.filled or line.is_remark or any(line.cells[word] != names.cells[word] for word in names.words):
            continue
        titles = {int(rows[place]): _title(above[place]) for place in _titles(above, names, header, own)}
        new_page = set(titles.values()) <= own or any(map(_PAGE.search, titles.values()))
        if line.cells != names.cells or not new_page:
            return np.array(pages, np.int64), (min(titles, default=row), row)
        pages += titles
    return np.array(pages, np.int64), None


def _title(line: Line) -> str:
    """Comments that differ only in their figures, as the times of two exports do, count as the same."""
    text = " ".join(line.cells).strip()
    return re.sub("[0-9]", "", text) if line.is_remark else text


def _titles(above: list[Line], names: Line, header: Header, own: set[str]) -> list[int]:
    """A row of data may have only its label, so a title stands apart, where numbers belong, or like the first."""
    gaps = [place for place, line in enumerate(above) if not line.filled]
    titles = []
    for place, line in reversed(list(enumerate(above))):
        apart = bool(gaps) and gaps[0] < place
        narrow = len(line.filled) < 2 or (apart and len(line.filled) < len(names.filled) and 0 in line.words)
        if not narrow and _title(line) not in own:
            break
        if line.is_remark:
            titles += [place] * (apart and bool(own))
        elif line.filled and (apart or line.words & header.numeric or (own and not gaps)):
            titles.append(place)
    return titles


def _heading(grid: Grid, header: Header, text_rows: Ints, filled: Flags) -> int | None:
    rows = text_rows[~filled[text_rows - 1] & (text_rows > header.start + 1)][:50]
    lines = map(Line, rows_of(grid, rows)) if len(rows) and header.numeric else ()
    for row, line in zip(rows.tolist(), lines, strict=False):
        if len(line.filled) == len(line.words - header.numeric) == 1:
            return int(row)
    return None


def _remarks(grid: Grid, text_rows: Ints, names: list[list[str]]) -> Ints:
    if not len(text_rows):
        return text_rows
    candidates = [grid[0].take(text_rows).where("^(#|// |```|[-=_]{3,}$)")]
    for cells in names:
        index = next((index for index, cell in enumerate(cells) if cell), 0)
        column = grid[index].take(text_rows)
        candidates.append(column.rows[(column.texts.str.strip_prefix("\ufeff") == cells[index]).to_numpy()])
        if cells[index].isdigit():
            candidates.append(np.flatnonzero(column.numbers))
    rows = text_rows[np.unique(np.concatenate(candidates))]
    lines = [Line([cell.lstrip("\ufeff") for cell in cells]) for cells in rows_of(grid, rows)]
    remarks: Ints = rows[np.array([line.cells in names or _is_comment(line) for line in lines], bool)]
    return remarks


def _is_comment(line: Line) -> bool:
    if all(re.fullmatch("[-=_]{3,}|", cell) for cell in line.cells):
        return True
    return line.is_remark and not line.values and (len(line.filled) == 1 or line.cells[0].startswith("# "))


def _other_table(grid: Grid, header: Header, text_rows: Ints, filled: Flags, kept: Flags) -> tuple[int, int] | None:
    """Where another table starts, and the row of its names.

    After an empty row or a title come new names over the numeric columns, or numbers only where this table has none.
    """
    if not header.numeric:
        return None
    first = int(np.argmax(kept))
    leads = np.isin(text_rows + 1, text_rows) & ~np.isin(text_rows - 1, text_rows)
    later = text_rows > first
    for row in sorted([*text_rows[later & ~filled[text_rows - 1]][:50], *text_rows[later & leads][:20]]):
        ahead = row + np.flatnonzero(kept[row : row + 8])
        lines = [Line(cells) for cells in rows_of(grid, ahead)]
        labels = next((index for index, line in enumerate(lines) if line.values), 0)
        names, data = max(lines[: labels or 1], key=lambda line: len(line.words)), lines[labels:]
        titled = len(lines[0].filled) == 1 and not names.filled - names.words and len(set(names.cells)) > 2
        if not labels or len(names.words) < 2 or (filled[row - 1] and not titled):
            continue
        renamed = {names.cells[index] for index in names.words & header.numeric}
        elsewhere = len(data) > 1 and not any(line.values & header.numeric for line in data)
        if elsewhere or len(renamed) >= min(2, len(header.numeric), len(data[0].values)):
            return int(row), int(ahead[lines.index(names)])
    return None


def _footnotes(grid: Grid, header: Header, rows: Ints, filled: Flags) -> int:
    """How many of the last rows are footnotes. A row to predict, which may have only a label, is not one."""
    if not len(rows) or len(Line(rows_of(grid, rows[-1:])[0]).values) > 1:
        return 0
    last = rows[-60:]
    lines = [Line(cells) for cells in rows_of(grid, last)]
    if not header.numeric and all(len(line.filled) < 2 for line in lines):
        return 0
    count = 0
    for place in reversed(range(1, len(lines))):
        line, row = lines[place], int(last[place])
        index = min(line.filled)
        text = line.cells[index]
        marked = bool(_FOOTNOTE.match(text))
        # Between spaces, a sentence is cut into cells.
        if index in line.words & header.numeric and len(line.words & header.numeric) > max(1, 2 * len(line.values)):
            count = len(lines) - place
            continue
        if index not in line.words or (line.values and not (marked and len(line.filled) == 2 < len(header.numeric))):
            break
        column = grid[index].take(rows[: len(rows) - len(lines) + place])
        if (column.texts == text).any():
            break
        if index in header.numeric:
            prose = len(re.findall(r"[^\W\d]", text)) > 3 and (len(line.filled) == 1 or " " in text)
        else:
            longest = np.median(column.texts.tail(200).str.len_chars().to_numpy()) if len(column.texts) else 0
            apart = not filled[row - 1] and len(line.filled) == 1 and len(header.numeric) > 1
            prose = len(line.filled) < 3 and (apart or (len(text) > max(20, 3 * longest) and bool(header.numeric)))
        if prose or (marked and (header.numeric or len(line.filled) == 1)):
            count = len(lines) - place
    return count
