"""What a file's columns are called."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

from engine.data.parse.numbers import is_missing
from engine.data.read.layout.details import describes_columns
from engine.data.read.layout.header import Header, is_unit_row, name_score
from engine.data.read.layout.line import Line


def names_of(lines: list[Line], header: Header) -> list[str]:
    """Each column's name, which may be blank or repeated. Other header rows add only what tells columns apart."""
    if header.main is None:
        return [""] * len(lines[0].cells)
    rows = {row: [_tidy(cell) for cell in lines[row].cells] for row in header.rows}
    names = rows[header.main]
    if lines[header.main].is_remark:
        names[0] = re.sub("^(#+|//) (?!of )" if len(rows) == 1 else "^(#+|//) ?", "", names[0])
    counts, score = Counter(names), name_score(lines[header.main])
    equals = [row for row in rows if name_score(lines[row]) == score and not is_unit_row(lines[row], header.numeric)]
    equals = [row for row in equals if row <= header.main or not (lines[row].values or describes_columns(lines[row]))]
    for row in (row for row in rows if row < header.main):
        # A merged cell holds its text in its first column only.
        for index in range(1, len(names)):
            rows[row][index] = rows[row][index] or (rows[row][index - 1] if names[index] else "")
    distinguishing = [row for row in rows if row == header.main or len(set(rows[row]) - {""}) > 1 or row > header.main]
    result = []
    for index, name in enumerate(names):
        sources = (equals or [header.main]) if name and counts[name] == 1 else distinguishing
        parts = (rows[row][index] for row in sources if row == header.main or not is_missing(rows[row][index]))
        result.append(" ".join(dict.fromkeys(filter(None, parts))))
    return result


def _tidy(name: str) -> str:
    """One line with single spaces. Only accents are composed, as that would also change some kanji."""
    name = re.sub(r"[ \t\r\n\u00a0]+", " ", name).strip().lstrip("\ufeff")
    return unicodedata.normalize("NFC", name) if any(map(unicodedata.combining, name)) else name


def letters(index: int) -> str:
    """A, B, … Z, AA, as in a spreadsheet."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def unique_names(names: list[str]) -> list[str]:
    """Blank names become their column's letter, and repeats get a number."""
    taken, result = set(names), []
    seen: set[str] = set()
    for index, name in enumerate(names):
        new, number = name or letters(index), 1
        while new in seen or (new != name and new in taken):
            number += 1
            new = f"{name or letters(index)} ({number})"
        seen.add(new)
        result.append(new)
    return result
