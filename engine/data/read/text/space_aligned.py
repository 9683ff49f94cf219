"""Text whose columns are set apart by spaces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from unicodedata import east_asian_width

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_number
from engine.data.parse.raw import Row

Splitter = Callable[[str], Row]

_WORD = re.compile(r'"[^"]*"(?!\S)|^# \S+|\S+')
_WORD_OR_STAMP = re.compile(r"[0-9]+[-/][0-9]+[-/][0-9]+ [0-9]+:\S+|" + _WORD.pattern)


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
    body = [line for line in lines if any(is_number(word) or is_date(word) for word in _by_spaces(line))] or lines
    names = lines[max(0, lines.index(body[0]) - 1)]
    if 2 * sum(is_number(line) or is_date(line) for line in body) > len(body) and not _spaced_pairs(body, names):
        return None

    def agreement(split: Splitter) -> int:
        counts = Counter(len(split(line)) for line in [names, *body])
        return max((count for width, count in counts.items() if width > 1), default=0)

    ways: list[Splitter] = [_by_spaces, _WORD_OR_STAMP.findall, _by_wide_gaps, _by_position(body, names)]
    best = max(ways, key=agreement)
    return best if 2 * agreement(best) > len(body) else None


def _spaced_pairs(body: list[str], names: str) -> bool:
    """“1 200” is two cells, not twelve hundred, if every line has two."""
    return all(len(line.split()) == len(names.split()) > 1 for line in body) and not any(map(is_date, body))


def _by_spaces(line: str) -> Row:
    return _WORD.findall(line) if '"' in line or "#" in line else line.split()


def _by_wide_gaps(line: str) -> Row:
    return re.split(r"\s{2,}|\t", line.strip())


def _by_position(body: list[str], names: str) -> Splitter:
    """Cut where every line of the sample has a space, so that a blank cell keeps its place."""
    edges = _column_starts([names, *body])
    # Two words of one cell can line up by chance; a real column has a name above it.
    edges = [a for a, b in pairwise([*edges, 10**9]) if a == edges[0] or _on_screen(names)[a:b].strip()]
    if len(edges) < 2 or not any("  " in line for line in body):
        return lambda line: [line]
    spans = list(pairwise([0, *edges[1:], 10**9]))

    def split(line: str) -> Row:
        shown = _on_screen(line)
        if any(shown[edge - 1 : edge].strip() and shown[edge : edge + 1].strip() for edge in edges[1:]):
            return _by_wide_gaps(line)
        return [shown[a:b].replace("\0", "").strip() for a, b in spans]

    return split


def _column_starts(lines: list[str]) -> list[int]:
    occupied = {place for line in lines for place, character in enumerate(_on_screen(line)) if not character.isspace()}
    return sorted(place for place in occupied if place - 1 not in occupied)


def _on_screen(line: str) -> str:
    """One character for each place on a screen, where Japanese letters take two."""
    line = line if line.isascii() else "".join(c + "\0" * (east_asian_width(c) in "WF") for c in line)
    return line.expandtabs()
