"""The column by which people know a table's rows: an id, a name or a date."""

from collections.abc import Collection

from engine.arrays import Ints
from engine.data.column import Column
from engine.data.identifiers import identifier_of
from engine.data.table import Table

_SAMPLE_ROWS = 200


def label_column(table: Table, rows: Ints, first: Table, in_model: Collection[str], target: str) -> Column | None:
    """The first id or text that tells these rows apart, else such a date, else such a row counter.

    A few rows can differ in a category by chance, so its namesake in the fitted table `first` must not repeat much.
    """
    ranks = [(_rank(table, column, column.name in in_model), index) for index, column in enumerate(table.columns)]
    for _best, index in sorted(ranked for ranked in ranks if ranked[0]):
        column = table.columns[index]
        known = [other.head(_SAMPLE_ROWS) for other in first.columns if other.name == column.name]
        if column.name != target and all(map(_tells_apart, [column.take(rows[:_SAMPLE_ROWS]), *known])):
            return column
    return None


def _rank(table: Table, column: Column, in_model: bool) -> int:
    """From 1, the best; 0 for a column that cannot be a label."""
    if column.role in ("result", "hidden"):
        return 0
    if column.kind != "number":
        return 2 if column.kind == "date" else int(not in_model)
    identifier = identifier_of(table, column)
    if identifier in ("id", "code") or column.role == "index":
        return 1
    return 3 if identifier == "counter" or column.role == "counter" else 0


def _tells_apart(cells: Column) -> bool:
    """Two of many people can have one name."""
    texts = list(filter(None, cells.listed()))
    return len(set(texts)) > 0.8 * len(texts)
