"""Years, months and quarters that are written apart or only once, and the dates that they make together."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import UNIX_EPOCH, Column
from engine.data.parse.eras import ERAS, MONTHS, full_year
from engine.data.parse.month_numbers import first_day

YearKind = Literal["calendar", "fiscal", "FY"]
"""A fiscal year (年度, 2022/23) is named for its start. Whether an FY is depends on the country."""

YEAR_NAME = re.compile(r"年|西暦|和暦|year|^yr$|^fy$|jahr|année|año|anno", re.IGNORECASE)
_FISCAL_NAME = re.compile("年度")
_FY_NAME = re.compile(r"fiscal|financial|\bfy\b", re.IGNORECASE)
_QUARTER_NAME = re.compile("quarter|qtr|^q$|四半期|quartal|trimestre", re.IGNORECASE)
_MONTH_NAME = re.compile("month|^mon?$|^月度?$|monat|mois|^mes$", re.IGNORECASE)
_APRIL, _JULY = 4, 7
_OTHER_LANGUAGES = (
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTH_WORDS = {
    word: number
    for names in (MONTHS, *map(str.split, _OTHER_LANGUAGES))
    for number, name in enumerate(names, 1)
    for word in (name, name[:3], name[:4])
    if word != "jui"
}
_YEAR = (
    r"(?P<fy>fy ?'?)?"
    rf"(?:(?P<era>{'|'.join(ERAS)})\.? ?(?P<of_era>[0-9]{{1,2}}|元)|(?P<full>(?:18|19|20)[0-9]{{2}})"
    r"|(?P<short>(?(fy)[0-9]{2}|(?:(?<=')[0-9]{2}|(?:[0-9]{1,2}|元)(?=年)))))"
    r"(?P<suffix>年度|年|년)?(?: ?\([^)]*\))?"
)
_EARLY_YEAR = re.compile("1[0-7][0-9]{2}")
_YEAR_FIRST = re.compile(rf"{_YEAR}(?:[-/ ]*(?P<rest>.+))?")
_YEAR_LAST = re.compile(rf"(?P<rest>[^0-9].*?|[1-4]q|[0-9]{{1,2}}月)[-/, ']+{_YEAR}")
_REMARK = re.compile(r" \([0-9]\)$| ?\(?(?:実績|速報値?|確定値?|actuals?)\)?$|\*+$")
"""The number of a repeated name, or a word for real figures. A plan or a budget is no period's data."""
_SPAN = re.compile(r"(?:fy ?)?((?:18|19|20)[0-9]{2})[-/–]([0-9]{2}|[0-9]{4})(?: (.+))?")
_QUARTER = re.compile(r"(?:q0?|qtr ?|quarter )([1-4])|第?([1-4])(?:q|四半期|(?:st|nd|rd|th) (?:quarter|qtr))")
_MONTH = re.compile(r"(?:m(?=[0-9]{2}$))?([0-9]{1,2})(?:月[度分]?|월|(?<=m[0-9]{2}))")
_THREE_MONTHS = re.compile(r"([0-9]{1,2})月?[-~〜][0-9]{1,2}月期?")


class Period(NamedTuple):
    """What one label says. 0 stands for what it leaves unsaid."""

    year: int = 0
    year_kind: YearKind = "calendar"
    month: int = 0
    quarter: int = 0
    start: int = 0
    """The month in which the fiscal year starts."""
    needs_context: bool = False
    """Whether the label could as well be something else, as 4 and R5 could."""


def periods_of(labels: Sequence[str], heading: str = "") -> list[Period | None]:
    """`heading` is the labels' column name, which may say that the years are fiscal, or the numbers quarters."""
    texts = [_REMARK.sub("", unicodedata.normalize("NFKC", label).lower().strip()) for label in labels]
    spans = [parts for parts in map(_SPAN.fullmatch, texts) if parts]
    # 2011/12 is December, unless every such label spans two years.
    are_spans = all((int(parts[1]) + 1) % 100 == int(parts[2]) % 100 for parts in spans)
    kind: YearKind = "fiscal" if _FISCAL_NAME.search(heading) else "FY" if _FY_NAME.search(heading) else "calendar"
    periods: list[Period | None] = []
    era = 0
    for text in texts:
        if are_spans and (parts := _SPAN.fullmatch(text)):
            period = _within_year(parts[3] or "", Period(int(parts[1]), "fiscal"))
        elif parts := _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text):
            era = ERAS.get(parts["era"], era)
            period = _with_year(parts, era, kind)
        elif _EARLY_YEAR.fullmatch(text) and YEAR_NAME.fullmatch(heading):
            period = Period(int(text), kind)
        elif era and text.isdecimal() and YEAR_NAME.search(heading):
            period = Period(era + int(text), kind)
        else:
            period = _within_year(text, Period()) if text else None
        if period and period.needs_context and not period.year:
            if _QUARTER_NAME.search(heading):
                period = Period(quarter=period.month) if period.month <= 4 else None
            elif _MONTH_NAME.search(heading):
                period = Period(month=period.month)
        periods.append(period)
    return periods


def _with_year(parts: re.Match[str], era: int, kind: YearKind) -> Period | None:
    """A short year, such as 5年度, is of the `era` that was named last."""
    digits = (parts["full"] or parts["of_era"] or parts["short"]).replace("元", "1")
    of_era = era and not parts["full"] and not parts["fy"]
    rest = parts["rest"] or ""
    if (not of_era and len(digits) < 2) or (rest.isdecimal() and parts.end("full") == parts.start("rest")):
        return None
    year = era + int(digits) if of_era else full_year(digits)
    if closing := re.fullmatch("([0-9]{1,2})月期(?: (.+))?", rest):
        last = int(closing[1])
        return _within_year(closing[2] or "", Period(year - (last < 12), "fiscal", start=last % 12 + 1))
    if parts["fy"] or parts["suffix"] == "年度":
        kind = "FY" if parts["fy"] else "fiscal"
    elif rest:
        kind = "calendar"
    is_code = bool(parts["era"]) and parts["era"].isascii() and not parts["suffix"]
    return _within_year(rest, Period(year, kind, needs_context=is_code or bool(parts["short"] and not parts["fy"])))


def _within_year(text: str, year: Period) -> Period | None:
    if not text:
        return year
    if parts := _QUARTER.fullmatch(text):
        return year._replace(quarter=int(parts[1] or parts[2]), needs_context=False)
    if parts := _MONTH.fullmatch(text) or _THREE_MONTHS.fullmatch(text):
        month = int(parts[1])
    elif text.isdecimal() and len(text) < 3:
        month = int(text)
    else:
        month = _MONTH_WORDS.get(text.removesuffix("."), 0)
    is_number = text.removeprefix("m").isdecimal() and (year.needs_context or not year.year)
    return year._replace(month=month, needs_context=is_number) if 1 <= month <= 12 else None


class Months(NamedTuple):
    """Periods by their first months, counted from January of the year 0."""

    numbers: Ints
    year_start: int
    """The month in which the labels' years were taken to start."""
    fy_named_for: Literal["start", "end"] | None
    """What was assumed of years such as FY2023."""

    @property
    def days(self) -> Floats:
        """The first days, as a date column holds them."""
        return first_day(self.numbers - 12 * 1970).astype(np.float64) + UNIX_EPOCH


def first_months(years: Sequence[Period], parts: Sequence[Period], year_of: Ints, part_of: Ints) -> Months:
    """Position i has the year of `years[year_of[i]]`, and the month or quarter of `parts[part_of[i]]`."""
    year = np.array([period.year for period in years])[year_of]
    month, quarter = np.array([(period.month, period.quarter) for period in parts])[part_of].T
    kinds = {period.year_kind for period in years}
    shown = _start_shown(year, month) if month.all() else 0
    if not (start := max(period.start for period in years)):
        usual = 1 if kinds == {"calendar"} else _APRIL
        start = shown if shown > 1 or (shown and "fiscal" not in kinds) else usual
    month = np.where(month > 0, month, (start - 1 + 3 * np.maximum(quarter - 1, 0)) % 12 + 1)
    # The United States and Australia, whose years start in October or July, name them for their end.
    named_for_end = "FY" in kinds and start >= _JULY
    is_shifted = np.array([period.year_kind != "calendar" or kinds == {"calendar"} for period in years])[year_of]
    year = year + is_shifted * ((month < start).astype(int) - named_for_end)
    assumed: Literal["start", "end"] = "end" if named_for_end else "start"
    return Months(12 * year + month - 1, start, assumed if "FY" in kinds and start > 1 else None)


def _start_shown(year: Ints, month: Ints) -> int:
    """The month in which the years start, if the order of the labels shows it; else 0."""
    step, same_year = np.diff(month), np.diff(year) == 0
    onward = step % 12 == (3 if len(set((month % 3).tolist())) == 1 and len(step) > 2 else 1)
    if np.count_nonzero(onward & same_year) < 0.8 * np.count_nonzero(step[same_year]):
        return 0
    passes_new_year = (same_year & onward & (step < 0)).any()
    if starts := set(month[1:][onward & ~same_year].tolist()):
        return starts.pop() if len(starts) == 1 and (passes_new_year or starts == {1}) else 0
    elapsed = (step[np.logical_and.accumulate(same_year)] % 12).sum()
    return int(month[0]) if elapsed % 12 == 11 or (elapsed < 12 and passes_new_year) else 0


def months_in_sequence(periods: Sequence[Period], places: Ints) -> Months:
    """For the labels `periods[places]`, of which some have a year. One without it follows on from the one before."""
    dated = np.array([period.year > 0 for period in periods])[places]
    anchors = np.maximum(last_where(dated), np.argmax(dated))
    labelled = [period if period.year else periods[places[anchors[0]]] for period in periods]
    months = first_months(labelled, periods, places[anchors], places)
    step = np.diff(months.numbers, prepend=months.numbers[0]) % 12
    is_backward = np.count_nonzero(step > 6) > np.count_nonzero((step > 0) & (step < 6))
    elapsed = np.cumsum(-(-step % 12) if is_backward else step)
    return months._replace(numbers=months.numbers[anchors] + elapsed - elapsed[anchors])


def last_where(flags: Flags) -> Ints:
    """For each position, the nearest one at or before it whose flag is set; −1 if there is none."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))


def column_periods(column: Column) -> tuple[list[Period | None], Ints]:
    """The periods of a column's distinct cells, and each cell's place among them: −1 for a blank."""
    texts = column.texts().str.strip_chars().replace("", None)
    distinct = texts.drop_nulls().unique(maintain_order=True)
    if not len(distinct):
        return [], np.full(len(column), -1)
    places = texts.replace_strict(distinct, np.arange(len(distinct)), default=-1).to_numpy()
    return periods_of(distinct.to_list(), column.name), places


def is_year(period: Period | None) -> bool:
    return period is not None and not (period.month or period.quarter)


def is_part_of_year(period: Period | None) -> bool:
    return period is not None and not period.year


def dates_of(year: Column, part: Column) -> tuple[Floats, Months | None]:
    """The dates of a year column and a month or quarter column, and how the years were counted.

    A blank year is the one above. A row whose year or month cannot be read gets NaN.
    """
    (years, year_of), (parts, part_of) = column_periods(year), column_periods(part)
    year_of = np.append(year_of, -1)[last_where(year_of >= 0)]
    known = np.array([*map(is_year, years), False])[year_of] & np.array([*map(is_part_of_year, parts), False])[part_of]
    days = np.full(len(year), np.nan)
    if not known.any():
        return days, None
    usual = years[year_of[known][0]] or Period()
    months = first_months(
        [period or usual for period in years], [period or Period() for period in parts], year_of[known], part_of[known]
    )
    days[known] = months.days
    return days, months
