"""Columns that a default model leaves out: row counters, and the results of an earlier export."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.column import Column

RESULT_SUFFIX = " (Planefit)"
COUNTER = "(row)"
"""The name given to a row counter that has none, by which it is known again in a saved file."""

_UNNAMED = re.compile(r"|Unnamed: [0-9]+(\.[0-9]+)?|\.\.\.1|__index_level_0__|\(row\)")


def with_roles(columns: list[Column], names: Sequence[str], has_header: bool) -> list[Column]:
    """`names` are those of the file, before blank ones were filled in."""
    result: list[Column] = []
    for index, (column, name) in enumerate(zip(columns, names, strict=True)):
        if name.endswith(RESULT_SUFFIX):
            column = replace(column, role="result")
        elif has_header and _UNNAMED.fullmatch(name) and _counts_rows(column, index == 0 and len(columns) > 2, name):
            free = not name and COUNTER not in [other.name for other in (*columns, *result)]
            column = replace(column, role="counter", name=COUNTER if free else column.name)
        result.append(column)
    return result


def _counts_rows(column: Column, leads: bool, name: str) -> bool:
    values = column.values[column.present]
    if column.kind != "number" or len(values) < 2 or (values % 1).any() or values.min() < 0:
        return False
    if name or (values[0] in (0, 1) and (np.diff(values) == 1).all() and (leads or len(values) > 2)):
        return True
    # Sorting and filtering leave pandas' and R's row numbers in any order. Years are data.
    years = values.min() >= 1800 and values.max() <= 2200
    return leads and not years and len(np.unique(values)) == len(values)
