"""What a column's numbers are measured in."""

import ast
from math import e

import numpy as np

from engine.data.column import Column
from engine.data.formula.syntax import parse
from engine.data.parse.numbers import split_affixes
from engine.problems import Refusal

_BASES = {"f_log": e, "f_ln": e, "f_log10": 10.0, "f_log2": 2.0}


def unit_of(column: Column) -> str:
    """One of "date", "%", and the currency or unit that its first cell was typed with or its sheet states."""
    if column.kind == "date":
        return "date"
    unit = split_affixes(column.text(int(np.argmax(column.present))))[1].unit
    return "" if unit == "true" else unit or ("" if column.formula else column.unit)


def logarithm_of(column: Column) -> tuple[str, float] | None:
    """If the column is computed as the logarithm of another: that one's name, and the base."""
    try:
        formula = parse(column.formula)
    except Refusal:
        return None
    match formula.tree:
        case ast.Call(func=ast.Name(id=function), args=[ast.Name()]) if function in _BASES:
            return formula.names[0], _BASES[function]
    return None
