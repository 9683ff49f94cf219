"""Durations, fiscal and era years, weeks and lists: cells whose meaning only the rest of their column shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from math import nan
from typing import Literal

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats
from engine.data.column import Kind, Texts, as_texts
from engine.data.parse.dates import day_of_week
from engine.data.parse.eras import ERAS
from engine.data.parse.numbers import TO_HALF_WIDTH, is_missing
from engine.data.parse.periods import YEAR_NAME, is_year, periods_of

Notation = Literal["duration", "year", "week"]
KINDS: dict[Notation, Kind] = {"duration": "number", "year": "number", "week": "date"}

_WEEK_NAME = re.compile(r"(?i)(?<!per.)(?<!/)week(?!ly|end|day)|\bwk\b|\bkw\b|woche|semaine|semana|週$|週番号")
_HINT = re.compile(
    r"^(\D{0,3}|\d+ days?,? )\d+[:：]|時.*分|分.*秒|^\d{4}([-/–]\d+(年度)?$|-?w)|"
    rf"^(fy|ｆｙ|[ｒｈｓ]|{'|'.join(ERAS)})\.? ?[\d元]",
    re.IGNORECASE,
)

_CLOCK = (
    r"(?i)^(?<sign>-)?(?:(?<days>[0-9]+) days?,? )?"
    r"(?<before>午前|午後)?(?<first>[0-9]{1,8}):(?<second>[0-5][0-9])(?::(?<third>[0-5][0-9]))?"
    r"(?:[.,](?<fraction>[0-9]+))? ?(?<after>[ap]m)?$"
)
_IN_WORDS = re.compile(r"(午前|午後|)(?:([0-9]+)時間?)?([0-9]{1,2})分(?:([0-9]{1,2})秒)?")
_SHORT_YEAR = re.compile(r"([0-9]{1,2}) ?(?:年度?)?")
_WEEK = re.compile(r"((?:19|20)[0-9]{2})(?:[-/ ]|年第?|(?=[0-9]{2}$))([0-9]{1,2})週?")
_LIST = re.compile(r"[1-9]?[0-9](?:[,;、] ?[1-9]?[0-9])*")


def may_have_notation(name: str, cells: Sequence[str]) -> bool:
    """A quick test on a few cells, which clears most columns."""
    return bool(_WEEK_NAME.search(name)) or any(map(_HINT.search, cells))


def notation_of(name: str, cells: Sequence[str]) -> Notation | None:
    cells = [_folded(cell) for cell in cells[:: len(cells) // 500 + 1] if not is_missing(cell)]

    def most(fitting: Sequence[object]) -> bool:
        return bool(fitting) and (5 * len(fitting) >= 4 * len(cells) or len(fitting) == len(cells) - 1 > 1)

    years = {cell for cell in set(cells) if _year(cell) > 0}
    era_first = bool(cells) and cells[0] in years and cells[0].startswith(tuple(ERAS))
    if most([cell for cell in cells if cell in years or (era_first and _SHORT_YEAR.fullmatch(cell))]) and _are_years(
        name, years
    ):
        return "year"
    weeks = [parts for cell in cells if (parts := _WEEK.fullmatch(cell)) and _monday(cell) > 0]
    past_december = {parts[2] for parts in weeks if int(parts[2]) > 12 and "-" in parts[0]}
    if most(weeks) and (_WEEK_NAME.search(name) or len(past_december) > 1):
        return "week"
    timed = [cell for cell in cells if ":" in cell or "分" in cell]
    # 1:50 beside 1:100 or 3:1 is a ratio.
    if not timed or any(re.fullmatch(r"[0-9]+:([0-9]|[0-9]{3,})", cell) for cell in timed):
        return None
    durations = np.count_nonzero(np.isfinite(_clock_readings(as_texts(timed))[0]))
    return "duration" if 2 * durations > len(cells) else None


def are_lists(cells: Sequence[str]) -> bool:
    """Answers to “tick all that apply”. One must be no number, as 1,3,4 is, and none may tick a choice twice."""
    cells = [_folded(cell) for cell in cells if not is_missing(cell)]
    if not all(map(_LIST.fullmatch, cells)) or not any(re.search(r",.*,|[ ;、]", cell) for cell in cells):
        return False
    return all(len(set(items)) == len(items) for items in (re.findall("[0-9]+", cell) for cell in cells))


def read_notation(notation: Notation, texts: Texts, sample: Sequence[str]) -> Floats:
    """NaN for a cell that is not in the notation. `sample` has cells from all over the column."""
    if notation == "duration":
        return _durations(texts, sample)
    return _years(texts) if notation == "year" else _each_distinct(texts, _monday)


def _folded(text: str) -> str:
    return text.translate(TO_HALF_WIDTH).lower().strip()


def _each_distinct(texts: Texts, read: Callable[[str], float]) -> Floats:
    distinct = texts.unique()
    values = pl.Series([read(_folded(text)) for text in distinct], dtype=pl.Float64)
    return texts.replace_strict(distinct, values, return_dtype=pl.Float64).cast(pl.Float64).to_numpy(writable=True)


def _year(text: str) -> float:
    """A fiscal year is the year that it is named for."""
    period = None if _SHORT_YEAR.fullmatch(text) else periods_of([text])[0]
    return period.year if period and is_year(period) else nan


def _years(texts: Texts) -> Floats:
    """Under 平成29年, a bare 30 is of the same era."""
    years = _each_distinct(texts, _year)
    if np.isnan(years).any():
        era = None
        for row, text in enumerate(map(_folded, texts.to_list())):
            era = next((year for name, year in ERAS.items() if text.startswith(name)), era)
            if era and (short := _SHORT_YEAR.fullmatch(text)):
                years[row] = era + int(short[1])
    return years


def _are_years(name: str, cells: set[str]) -> bool:
    """Alone, 2008-09 is a month, R2 a code, 5年 a length of time, and 2020 a number like any other."""
    ends = [int(parts[1]) for cell in cells if (parts := re.search("[0-9]{4}[-/]([0-9]+)", cell))]
    if len(ends) > 1 or any(end > 12 for end in ends):
        return True
    return any(re.match(r"fy|\D{2}|\D.*年", cell) or (cell[0].isalpha() and YEAR_NAME.search(name)) for cell in cells)


def _monday(text: str) -> float:
    parts = _WEEK.fullmatch(text.replace("-w", "-").replace("w", "-"))
    return day_of_week(int(parts[1]), int(parts[2])) if parts else nan


def _durations(texts: Texts, sample: Sequence[str]) -> Floats:
    """In days. 25:10 is hours and minutes, as in Excel, unless cells such as 1:05:00 are nearer to 25 minutes."""
    days, short = _clock_readings(texts)
    known, known_short = _clock_readings(as_texts(sample))
    sizes = np.abs(known)
    long_ones, short_ones = sizes[(sizes > 0) & ~known_short], sizes[(sizes > 0) & known_short]
    if len(long_ones) and len(short_ones) and np.median(short_ones) > np.sqrt(60) * np.median(long_ones):
        days[short] /= 60
    # A plain fraction of a day, which a drag or a formula leaves, is a duration too. A plain 25 is not.
    plain = texts.cast(pl.Float64, strict=False).to_numpy()
    fits = (np.abs(plain) <= 2 * np.fmax.reduce(sizes, initial=0)) & ((plain == 0) | (plain != np.floor(plain)))
    return np.where(fits, plain, days)


def _clock_readings(texts: Texts) -> tuple[Floats, Flags]:
    """Each cell in days, and whether it could as well be minutes and seconds."""
    if texts.str.len_chars().sum() != texts.str.len_bytes().sum():
        texts = texts.replace(distinct := texts.unique(), as_texts([_with_colons(text) for text in distinct]))
    parts = texts.str.extract_groups(_CLOCK).struct.unnest()
    first, second, third = (parts[name].cast(pl.Float64).to_numpy() for name in ("first", "second", "third"))
    fraction = ("0." + parts["fraction"]).cast(pl.Float64).to_numpy()
    half = parts["before"].fill_null(parts["after"]).str.to_lowercase()
    halved, afternoon = half.is_not_null().to_numpy(), half.is_in(["pm", "午後"]).fill_null(False).to_numpy()
    first = np.where(halved, np.where(first > 12, nan, first % 12 + 12 * afternoon), first)
    two_parts, whole = np.isnan(third), np.isnan(fraction)
    # Only seconds have a fraction, so 1:23.4 is minutes and seconds.
    seconds = (
        (60 * first + second) * np.where(two_parts & ~whole, 1, 60) + np.nan_to_num(third) + np.nan_to_num(fraction)
    )
    days = parts["days"].cast(pl.Float64).fill_null(0).to_numpy()
    # Python writes minus one hour as -1 day, 23:00:00.
    signed = np.where(
        parts["sign"].is_null().to_numpy(),
        days + seconds / 86_400,
        np.where(days > 0, seconds / 86_400 - days, -seconds / 86_400),
    )
    return signed, two_parts & whole & ~halved


def _with_colons(text: str) -> str:
    parts = _IN_WORDS.fullmatch(text := _folded(text))
    if not parts or not (parts[2] or parts[4]):  # 30分 is a number with a unit.
        return text
    return f"{parts[1]}{parts[2] or 0}:{parts[3]:0>2}:{parts[4] or 0:0>2}"
