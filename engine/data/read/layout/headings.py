"""What a sheet says of its columns above their names: a heading merged over several, and the unit of money."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.data.column import Column
from engine.data.read.layout.header import Header
from engine.data.read.layout.line import Line

_MONEY_UNIT = re.compile(r"単位\s*[:：]?\s*([十百千万億]*円)\s*(?:[)）\]】]|$)")
_MONEY = re.compile("売上|売り上げ|額|費$|費用|金$|[利収損]益|収入|原価|残高|予算|給与")
_NOT_MONEY = re.compile("[数量率比件個点人日円%％(（]|割合|単価|順位|区分|番号|コード")
"""Or in a unit of its own."""


def with_headings(columns: Sequence[Column], places: Sequence[int], lines: list[Line], header: Header) -> list[Column]:
    """`places` are the columns' own in the lines. A unit is for those columns only that are named as amounts are."""
    if not (main := header.main):
        return list(columns)
    units = {unit for line in lines[:main] for cell in line.cells for unit in _MONEY_UNIT.findall(cell)}
    unit = units.pop() if len(units) == 1 else ""
    above = lines[main - 1].cells if main - 1 in header.rows else []

    def headed(column: Column, place: int) -> Column:
        is_merged = bool(above) and above[max(0, place - 1) : place + 2].count(above[place]) > 1
        group = " ".join(above[place].split()) if is_merged and place in lines[main - 1].words else ""
        group = "" if group in column.name else group
        names = group, column.name
        is_money = column.kind == "number" and any(map(_MONEY.search, names)) and not any(map(_NOT_MONEY.search, names))
        return replace(column, group=group, unit=unit * is_money) if group or (unit and is_money) else column

    return [headed(column, place) for column, place in zip(columns, places, strict=True)]
