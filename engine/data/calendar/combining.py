"""How each column's cells are combined into one for a period, unless the user says otherwise."""

from __future__ import annotations

import re
from unicodedata import normalize

import numpy as np

from engine.data.column import Column
from engine.data.identifiers import identifier_of
from engine.data.table import Combining, Table
from engine.data.units import unit_of


def _named(words: str, japanese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({words.replace(' ', '|')})s?(?![a-z])|{japanese}")


_PRICE = _named("price preis prix precio", "価格|値段|単価|定価|売価")
_TOTAL = _named("total sum extended", "合計|総額")
_LEVEL = _named(
    "rate ratio percent percentage pct per avg average mean median index score rating age temp temperature humidity "
    "pressure speed windspeed stock inventory balance level unitprice unitcost unit.cost cpi unemployment",
    "[%°]|率|割合|比$|平均|指数|単価|気温|温度|湿度|気圧|風速|年齢|在庫|残高|為替|レート|[あ当]たり",
)
_DATE_PART = re.compile(
    "year|yr|quarter|month|mnth|week|weekday|day|hour|minute|time|年度?|四半期|月|週|曜日|日|時|時刻"
)
_SAMPLE_ROWS = 2000


def usual_combining(table: Table, time: int) -> dict[int, Combining]:
    """For the numeric columns. Prices, rates and flags are averaged; ids and the parts of a date are left out."""
    numeric = [column for column in table.columns if column.kind == "number" and column.id != time and column.count]
    ways = {column.id: _combining(table, column) for column in numeric}
    prices = [c for c in numeric if ways[c.id] == "average" and _PRICE.search(_name(c)) and not _LEVEL.search(_name(c))]
    if prices and "sum" not in ways.values() and _varies_within_a_day(prices[-1], table.column(time)):
        ways[prices[-1].id] = "sum"  # With no quantity beside it, a receipt's price is what was paid.
    return ways


def _name(column: Column) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", column.name)).lower()


def _combining(table: Table, column: Column) -> Combining:
    name, values = _name(column), column.values
    if column.role != "data" or identifier_of(table, column) or _DATE_PART.fullmatch(name):
        return "omit"
    is_flag = np.nanmin(values) == 0 and np.nanmax(values) == 1
    is_level = _LEVEL.search(name) or (_PRICE.search(name) and not _TOTAL.search(name))
    return "average" if is_flag or is_level or unit_of(column) == "%" else "sum"


def _varies_within_a_day(column: Column, time: Column) -> bool:
    days, values = np.floor(time.values[:_SAMPLE_ROWS]), column.values[:_SAMPLE_ROWS]
    return len(set(zip(days.tolist(), np.nan_to_num(values).tolist(), strict=True))) > len(set(days.tolist()))
