"""Missing-value codes: numbers such as −999 that stand where nothing was measured."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column, as_texts
from engine.data.parse.numbers import BARE, split_affixes

_LIKE_A_REFUND = re.compile(r"-(?:9{2,}0+|[5-8]9{3,})")
_USUAL = re.compile(rf"-?(?:9{{2,}}(?:\.9+)?|9{{2,}}[78]|7{{3,}}|8{{3,}})|-200|-3276[78]|{_LIKE_A_REFUND.pattern}")


def written(code: float) -> str:
    return f"{code:.15g}"


def is_usual_code(value: float) -> bool:
    return bool(_USUAL.fullmatch(written(value)))


def code_in(text: str) -> float | None:
    """The value of a cell that could be a code. ¥999 and 99% are amounts."""
    body, affixes = split_affixes(text)
    if body is None or affixes not in (BARE, replace(BARE, factor=-1)):
        return None
    try:
        return affixes.factor * float(body.replace(",", "" if re.search(r",[0-9]{3}\b", body) else "."))
    except ValueError:
        return None


def suspected_codes(values: Floats, real: Collection[float] = ()) -> list[float]:
    """The usual codes that lie far outside the other values. Those in `real` are known to be values."""
    ends: list[float] = []
    rest = values
    # Codes are taken off both ends first, so that 9999 does not widen the range by which −999 is judged.
    while len(rest) > 2 and (found := [end for end in _ends(rest) if is_usual_code(end) and end not in real]):
        ends += found
        rest = rest[~np.isin(rest, found) & ~np.isnan(rest)]
    codes = []
    for end in sorted(set(ends), key=abs):
        hits = values[values == end]
        if not _may_be_refund(end, len(hits), rest) and _is_far(end, len(hits) > 1, rest):
            codes.append(end)
        else:
            rest = np.append(rest, hits)
    return codes


def _ends(values: Floats) -> tuple[float, float]:
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def _may_be_refund(code: float, count: int, others: Floats) -> bool:
    """−9900 is a code only if it occurs three times or more, and more often than 9900."""
    return bool(_LIKE_A_REFUND.fullmatch(written(code))) and count <= max(2, int(np.count_nonzero(others == -code)))


def _is_far(code: float, repeated: bool, others: Floats) -> bool:
    if code < -200 and len(others) > 1 and others.min() >= 0:
        return True
    if len(others) < 3 or (low := others.min()) == (high := others.max()):
        return False
    with np.errstate(over="ignore"):
        ranges = max(low - code, code - high) / (high - low)
    sample = others[:: len(others) // 1000 + 1]
    if code > 0:
        prices = 2 * np.count_nonzero(sample % 10 >= 8.9) > len(sample)
        return bool(not prices and code > 2 * high and ranges > (5 if code < 100 else 2 if repeated else 4))
    if code == -200 and 2 * np.count_nonzero(sample % 10 == 0) > len(sample):  # One round amount among others.
        return False
    if low >= 0 and repeated:
        return True
    return bool(ranges > (3 if code == -200 else 0.5 if repeated or code % 1 else 1))


def holds_code(column: Column, codes: Iterable[float]) -> Flags:
    """The cells that are typed as one of `codes`, and so have no value."""
    flags, wanted = column.filled & ~column.present, set(codes)
    if column.typed is None or not wanted or not flags.any():
        return np.zeros(len(column), bool)
    texts = column.typed.filter(flags)
    spellings = as_texts([text for text in texts.unique().to_list() if code_in(text) in wanted])
    flags[flags] = texts.is_in(spellings.implode()).to_numpy()
    return flags


def without_codes(cells: Column, like: Column | None = None) -> Column:
    """`cells` with no value for a named or suspected code. `like` is the column that they are entered in."""
    convention = cells.convention
    suspected = suspected_codes(cells.values, convention.real_codes) if like is None else _entered_codes(cells, like)
    if not suspected and not convention.missing_codes:
        return cells
    bare = [code for code in suspected if code_in(cells.text(int(np.argmax(cells.values == code)))) == code]
    return without_values(cells, np.isin(cells.values, [*bare, *convention.missing_codes]))


def _entered_codes(cells: Column, like: Column) -> list[float]:
    if not cells.count or not (entered := set(filter(is_usual_code, _ends(cells.values)))):
        return []
    real = [*like.convention.real_codes, *(code for code in entered if (like.values == code).any())]
    marked = [code for code in entered if holds_code(like, [code]).any()]
    codes = suspected_codes(np.concatenate([like.values, cells.values, marked, marked]), real)
    return [code for code in codes if (cells.values == code).any()]


def without_values(column: Column, flags: Flags) -> Column:
    """The column with these cells kept as typed, and without a value."""
    if not len(rows := np.flatnonzero(flags)):
        return column
    return column.with_cells(rows, replace(column.blank(len(rows)), typed=column.take(rows).texts()))
