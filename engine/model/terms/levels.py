"""The levels of a column of any kind. Numbers and dates are told apart by value, however they are written."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.column import Column, Convention, Kind, plain_texts
from engine.data.identifiers import identifier_of, is_named_as_class
from engine.data.table import Table

_MOST_CODES, _ROWS_A_CODE = 100, 5
_CODED: WeakKeyDictionary[Column, tuple[Ints, list[float]]] = WeakKeyDictionary()


def coded(column: Column) -> tuple[Ints, Sequence[str] | Sequence[float]]:
    """Each cell's level number (−1 if it has no value), and the levels' texts or values in order."""
    if column.kind == "text":
        return column.levels
    if column not in _CODED:
        distinct = np.unique(column.values[column.present])
        levels, merged = np.unique(_rounded(distinct, column.kind), return_inverse=True)
        _CODED[column] = np.append(merged, -1)[np.searchsorted(distinct, column.values)], levels.tolist()
    return _CODED[column]


def holds_codes(table: Table, column: Column) -> bool:
    """Whether its name says that its numbers stand for categories, and they are whole, few and repeated."""
    if (column.kind, column.role) != ("number", "data"):
        return False
    if not (is_named_as_class(column) or identifier_of(table, column) in ("id", "code", "postcode")):
        return False
    levels = np.array(coded(column)[1])
    is_indicator = set(levels[:3].tolist()) <= {0, 1}
    return not (is_indicator or (levels % 1).any()) and len(levels) <= min(_MOST_CODES, column.count / _ROWS_A_CODE)


def level_names(kind: Kind, contents: Sequence[object]) -> list[str]:
    if kind == "text":
        return list(map(str, contents))
    return plain_texts(np.array(contents, float), kind, Convention()).to_list()


def levels_of(column: Column) -> list[str]:
    """The names of all its levels, as `Feature.reference` has them."""
    return level_names(column.kind, coded(column)[1])


def _rounded(values: Floats, kind: Kind) -> Floats:
    """To the millisecond, or a fraction to 14 digits, so that a computed 0.1 + 0.2 is 0.3."""
    with np.errstate(all="ignore"):
        scale = 86_400_000 if kind == "date" else 10 ** (13 - np.floor(np.log10(np.abs(values)))).clip(0, 22)
        return np.asarray(np.where(values % 1 == 0, values, np.round(values * scale) / scale) + 0.0)
