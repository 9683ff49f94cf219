"""Text whose columns are set apart by spaces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from unicodedata import east_asian_width

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_number
from engine.data.parse.raw import Row

Splitter = Callable[[str], Row]

_WORD = re.compile(r'"[^"]*"(?!\S)|^(?:#+|//) +\S+|\S+')
_WORD_OR_STAMP = re.compile(r"[0-9]+[-/][0-9]+[-/][0-9]+ [0-9]+:\S+|" + _WORD.pattern)
_TWO_NUMBERS = re.compile(r"(?:[-+]?[0-9]+ +)*[-+]?[0-9]*\.[0-9]+(?: +[-+]?[0-9.]+)+|[-+0-9.]+ +[-+]?[0-9]+\.[0-9]+")


def is_aligned(lines: list[str], separator: str) -> bool:
    """Whether the table's columns lie inside the fields that `separator` makes."""
    pairs = sum(bool(re.search(r"(?:^|[ ,])[-+]?[0-9.]+ {2,}[-+.]?[0-9][0-9.]*(?:$|[\s,])", line)) for line in lines)
    counts = {len(line.split()) for line in lines}
    # Tabs that only line cells up come in any number, where those of a spreadsheet come one to a column.
    tabs, gaps = ({len(re.findall(gap, line.rstrip())) for line in lines} for gap in ("\t", "\t+"))
    if separator == "\t" and len(gaps) == 1 < len(tabs) and len({line.count("\t") for line in lines}) > 1:
        return True
    return 2 * pairs > len(lines) or (separator not in lines[0] and len(counts) == 1 and counts != {1})


def splitter_for(lines: list[str]) -> Splitter | None:
    """The way of cutting that gives the most lines the same number of cells. None for a single column."""
    body = _lines_of_data(lines)
    above = lines[: lines.index(body[0])]
    top = len(above) - 1
    # A line of units has fewer words than the names over it.
    while (
        top > max(0, len(above) - 3)
        and len(above[top].split()) < len(above[top - 1].split())
        and _is_spaced(above[top - 1])
    ):
        top -= 1
    names = above[top] if above else body[0]
    if 2 * sum(is_number(line) or is_date(line) for line in body) > len(body) and not _spaced_pairs(body, names):
        return None

    def agreement(split: Splitter) -> int:
        rows = map(split, [names, *body])
        counts = Counter(len(cells) for cells in rows if not any(map(_TWO_NUMBERS.fullmatch, cells)))
        return max((count for width, count in counts.items() if width > 1), default=0)

    ways: list[Splitter] = [_by_spaces, _WORD_OR_STAMP.findall, _by_wide_gaps, _by_position(body, names)]
    best = max(ways, key=agreement)
    if 2 * agreement(best) <= len(body):
        return None
    titles = {line for line in above[: max(top, 0)] if _is_spaced(names) and not _is_spaced(line)}
    placed = best if best is ways[-1] else _over_columns(best, body)
    if not above and len(body) > 2 and _is_about_table(names, placed(names), placed(body[1])):
        titles.add(names)
    special = {line: [line.strip()] for line in titles}
    if top > 0 and above[top - 1] in titles and (joined := _wrapped_names(above[top - 1], names, body)):
        special[names] = joined
    return (lambda line: special.get(line) or placed(line)) if special else placed


def _is_about_table(line: str, cells: Row, below: Row) -> bool:
    """A first line such as the table's size or its span of years: a few whole numbers, out of line with the rows."""
    words = line.split()
    is_placed = len(cells) == len(below) and bool(cells[0])
    return 1 < len(words) < len(below) / 3 and all(map(str.isdigit, words)) and not is_placed


def _wrapped_names(upper: str, lower: str, body: list[str]) -> Row | None:
    """Names that run over two lines: the upper has a word or two for every column, and the lower not for all."""
    spans = _spans(body)
    if not (upper + lower).isascii() or not len(lower.split()) < len(spans) <= len(upper.split()):
        return None

    def by_column(line: str) -> list[list[str]]:
        cells: list[list[str]] = [[] for _span in spans]
        for word in re.finditer(r"\S+", line.expandtabs()):
            gaps = [max(start - word.end(), word.start() - end) for start, end in spans]
            cells[gaps.index(min(gaps))].append(word[0])
        return cells

    firsts, seconds = by_column(upper), by_column(lower)
    if not seconds[0] or not all(0 < len(words) < 3 for words in firsts) or len(upper.split()) > 1.3 * len(spans):
        return None
    return [" ".join(first + second) for first, second in zip(firsts, seconds, strict=True)]


def _is_spaced(line: str) -> bool:
    return bool(re.search(r"\S(\s{2,}|\t)\S.*(\s{2,}|\t)\S|^\s*\S+(\s{2,}|\t)\S+\s*$", line))


def _is_sentence(line: str) -> bool:
    words = line.split()
    return line[:1].isalpha() and not _is_spaced(line) and len(words) > 2 * sum(map(is_number, words)) + 1


def _lines_of_data(lines: list[str]) -> list[str]:
    """The lines with values, except sentences with a number or two in them."""
    shares = {line: _share_of_values(line) for line in lines}
    body = [line for line in lines if shares[line]]
    usual = median(map(shares.__getitem__, body)) if body else 0
    return [line for line in body if shares[line] >= 0.6 * usual or _is_spaced(line)] or lines


def _share_of_values(line: str) -> float:
    if re.fullmatch(r"\s*-?[0-9][-0-9.\s]*", line):
        return 1
    words = _by_spaces(line)
    return sum(is_number(word) or is_date(word) for word in words) / max(len(words), 1)


def _over_columns(split: Splitter, body: list[str]) -> Splitter:
    """Where the full lines stand in columns, the words of any other line go to the columns that they are over."""
    width = Counter(len(split(line)) for line in body).most_common(1)[0][0]
    full = [line for line in body if len(split(line)) == width]
    # Among the full lines may be a few with a blank cell and a remark.
    length = median(len(_on_screen(line.rstrip())) for line in full)
    spans = _spans(full)
    if len(spans) != width:
        spans = _spans([line for line in full if len(_on_screen(line.rstrip())) <= length])
    if len(spans) != width or len(full) < 2 or not any("  " in line for line in full):
        return split

    def placed(line: str) -> Row:
        words = line.split() if split is _by_spaces and line[:1] == " " and '"' not in line else split(line)
        if len(words) == width and not words[-1].isalpha():
            return words
        if len(words) != width and _is_sentence(line):
            return [line.strip()]
        remark = bool(words) and words[-1].isalpha() and len(line.rstrip()) - len(words[-1]) > spans[-1][1]
        if not words or line.startswith("#") or (len(words) >= width and not (remark and len(words) == width)):
            return words
        cells, end, last = [""] * (width + remark), 0, -1
        for word in words:
            start, end = (start := line.index(word, end)), start + len(word)
            left, right = len(_on_screen(line[:start])), len(_on_screen(line[:end]))
            under = [index for index, (a, b) in enumerate(spans) if a < right and left < b]
            index = width if remark and left > spans[-1][1] else under[0] if len(under) == 1 else -1
            if index <= last:
                return words
            cells[last := index] = word
        return cells

    return placed


def _spaced_pairs(body: list[str], names: str) -> bool:
    """“1 200” is two cells, not twelve hundred, if every line has two."""
    return all(len(line.split()) == len(names.split()) > 1 for line in body) and not any(map(is_date, body))


def _by_spaces(line: str) -> Row:
    return _WORD.findall(line) if '"' in line or "#" in line or "//" in line else line.split()


def _by_wide_gaps(line: str) -> Row:
    return re.split(r"\s{2,}|\t", line.strip())


def _by_position(body: list[str], names: str) -> Splitter:
    """Cut where every line of the sample has a space, so that a blank cell keeps its place."""
    edges = [start for start, _end in _spans([names, *body])]
    # Two words of one cell can line up by chance; a real column has a name above it.
    shown = [_on_screen(line) for line in body]
    edges = [
        a
        for a, b in pairwise([*edges, 10**9])
        if a == edges[0] or _on_screen(names)[a:b].strip() or not any(line[a - 2 : a].strip() for line in shown)
    ]
    # A word of a name with nothing under it belongs to the word beside it.
    bare = [not any(line[a:b].strip() for line in shown) for a, b in pairwise([*edges, 10**9])]
    edges = [
        edge
        for place, edge in enumerate(edges)
        if not (place and any(bare[place - 1 : place + 1]) and _on_screen(names)[edge - 2 : edge].strip())
    ]
    if len(edges) < 2 or not any("  " in line for line in body):
        return lambda line: [line]
    spans = list(pairwise([0, *edges[1:], 10**9]))

    def split(line: str) -> Row:
        shown = _on_screen(line)
        if any(shown[edge - 1 : edge].strip() and shown[edge : edge + 1].strip() for edge in edges[1:]):
            return _by_wide_gaps(line)
        return [shown[a:b].replace("\0", "").strip() for a, b in spans]

    return split


def _spans(lines: list[str]) -> list[tuple[int, int]]:
    """The stretches in which some line has more than spaces."""
    words = {word.span() for line in lines for word in re.finditer(r"\S+", _on_screen(line))}
    occupied = {place for span in words for place in range(*span)}
    starts = sorted(place for place in occupied if place - 1 not in occupied)
    return list(zip(starts, sorted(place + 1 for place in occupied if place + 1 not in occupied), strict=True))


def _on_screen(line: str) -> str:
    """One character for each place on a screen, where Japanese letters take two."""
    line = line if line.isascii() else "".join(c + "\0" * (east_asian_width(c) in "WF") for c in line)
    return line.expandtabs()
