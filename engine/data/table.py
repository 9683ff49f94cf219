"""An immutable table. Columns and rows have ids that survive renaming, sorting and deleting."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Flags, Ints
from engine.data.column import Column, Convention, Corrections, DateOrder, Kind, as_texts
from engine.data.formula.evaluate import evaluate
from engine.problems import Refusal
from engine.text.translation import _

Reshape = Literal["transpose", "stack", "dates"]
Frequency = Literal["day", "week", "month", "quarter", "year"]
Combining = Literal["sum", "average", "omit"]


@dataclass(frozen=True)
class TotallingInput:
    """A column of the rows that were totalled, without its cells."""

    source: str
    """The digest of its name in the file."""
    name: str
    """Empty unless it was renamed or computed."""
    kind: Kind
    convention: Convention
    formula: str
    corrections: Corrections
    filled: bool
    combining: Combining | None


@dataclass(frozen=True)
class Totalling:
    """What it takes to total a reloaded file in the same way."""

    every: Frequency
    time: int
    """The dates' place among `inputs`."""
    inputs: tuple[TotallingInput, ...]
    filter: str
    excluded: int
    """How many rows were excluded by hand."""


@dataclass(frozen=True)
class Reshaping:
    """How a table was made from one of another shape."""

    how: Reshape | Literal["total"]
    names: dict[int, str]
    """By id, a digest of the name that each new column was given. The dates come first."""
    date_order: DateOrder | None = None
    note: str = ""
    """What was done and left out, for a report."""
    filled: tuple[str, ...] = ()
    """Digests of the file's names for the columns that were filled from above beforehand."""
    pair: tuple[str, ...] = ()
    """Digests of the file's names for the year and the month, if the user named them."""
    totalling: Totalling | None = None
    before: Reshaping | None = None
    """How the table that was totalled had itself been made."""

    @property
    def steps(self) -> list[Reshaping]:
        """From the first to this one."""
        return [*(self.before.steps if self.before else ()), self]


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    row_ids: Ints
    excluded: Flags
    """Rows that the user has excluded by hand."""
    filter: str = ""
    """A condition. Rows that do not meet it are excluded too."""
    reshaping: Reshaping | None = None
    filled: tuple[int, ...] = ()
    """The columns whose blanks were filled from above. Reload repeats this and the reshaping."""
    future_from: int | None = None
    """In an analysis, the first id of the rows that were added as periods to forecast. They meet any filter."""
    set_aside: Flags | None = None
    """The rows marked as held out, even if they are also excluded. None if there are none."""
    highest_deleted_id: int = -1
    """No new column gets a deleted one's id, by which Reload would take it for a column of the file."""

    @classmethod
    def of(cls, columns: Iterable[Column]) -> Table:
        """A new table of equally long columns, which are given fresh ids."""
        numbered = tuple(replace(column, id=index) for index, column in enumerate(columns))
        rows = len(numbered[0]) if numbered else 0
        return cls(numbered, np.arange(rows), np.zeros(rows, bool))

    @classmethod
    def from_columns(cls, arrays: Mapping[str, ArrayLike]) -> Table:
        """Numbers become numeric columns, in which NaN and infinity are blanks; strings become text."""
        columns = [_column_of(name, cells) for name, cells in arrays.items()]
        if len({len(column) for column in columns}) > 1:
            raise Refusal("unequal_columns", _("The columns are not equally long."), tuple(arrays))
        return cls.of(columns)

    def __len__(self) -> int:
        return len(self.row_ids)

    @property
    def active(self) -> Flags:
        """The rows that a model may learn from."""
        return self.included if self.set_aside is None else self.included & ~self.set_aside

    @property
    def included(self) -> Flags:
        """The rows that are neither excluded by hand nor filtered out."""
        return ~self.excluded & self.passing if self.filter else ~self.excluded

    @property
    def held_out(self) -> Flags:
        """The rows that only judge a model."""
        return np.zeros(len(self), bool) if self.set_aside is None else self.included & self.set_aside

    def holding_out(self, rows: Flags | None) -> Table:
        return replace(self, set_aside=rows if rows is not None and rows.any() else None)

    @cached_property
    def passing(self) -> Flags:
        """The rows that meet the filter: none, if an input has changed its type and the filter makes no sense."""
        try:
            met = np.abs(evaluate(self.filter or "1", self.columns, len(self)).values) > 0
            return met if self.future_from is None else met | (self.row_ids >= self.future_from)
        except Refusal:
            return np.zeros(len(self), bool)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def free_id(self) -> int:
        """The first id for new columns."""
        return max([self.highest_deleted_id, *self._indexes]) + 1

    def index_of(self, column_id: int) -> int:
        try:
            return self._indexes[column_id]
        except KeyError:
            raise ValueError(f"no column has the id {column_id}") from None

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {column.id: index for index, column in enumerate(self.columns)}

    def column(self, column_id: int) -> Column:
        return self.columns[self.index_of(column_id)]

    def find(self, column_id: object) -> Column | None:
        """The column with this id, if the table still has one."""
        return next((column for column in self.columns if column.id == column_id), None)

    def named(self, name: str) -> Column:
        if name in self.names:
            return self.columns[self.names.index(name)]
        nearest = get_close_matches(name, self.names, n=8, cutoff=0)
        message = _("There is no column “{name}”. The nearest names are: {names}.")
        raise Refusal("unknown_column", message.format(name=name, names=", ".join(nearest)), (name,))

    def with_column(self, column: Column) -> Table:
        """This table with `column` in the place of the one that has its id."""
        return replace(self, columns=tuple(column if old.id == column.id else old for old in self.columns))

    def take(self, rows: Ints) -> Table:
        return self._with_rows(tuple(column.take(rows) for column in self.columns), rows)

    def head(self, length: int) -> Table:
        return self.part(slice(length))

    def part(self, rows: slice) -> Table:
        return self._with_rows(tuple(column.part(rows) for column in self.columns), rows)

    def _with_rows(self, columns: tuple[Column, ...], rows: Ints | slice) -> Table:
        table = replace(self, columns=columns, row_ids=self.row_ids[rows], excluded=self.excluded[rows])
        return table if self.set_aside is None else table.holding_out(self.set_aside[rows])

    def _set_aside_with(self, before: Ints | int, rows: Table) -> Flags | None:
        if self.set_aside is None and rows.set_aside is None:
            return None
        own, new = (np.zeros(len(each), bool) if each.set_aside is None else each.set_aside for each in (self, rows))
        return np.insert(own, before, new)

    def with_inserted(self, before: Ints, rows: Table) -> Table:
        return replace(
            self,
            columns=tuple(column.with_inserted(before, rows.column(column.id)) for column in self.columns),
            row_ids=np.insert(self.row_ids, before, rows.row_ids),
            excluded=np.insert(self.excluded, before, rows.excluded),
            set_aside=self._set_aside_with(before, rows),
        )

    def blank_rows(self, count: int) -> Table:
        """Empty rows for this table, with ids that it does not use."""
        ids = self.row_ids.max(initial=-1) + 1 + np.arange(count)
        return Table(tuple(column.blank(count) for column in self.columns), ids, np.zeros(count, bool))

    def followed_by(self, rows: Table) -> Table:
        return replace(
            self,
            columns=tuple(column.followed_by(rows.column(column.id)) for column in self.columns),
            row_ids=np.concatenate([self.row_ids, rows.row_ids]),
            excluded=np.concatenate([self.excluded, rows.excluded]),
            set_aside=self._set_aside_with(len(self), rows),
        )


def _column_of(name: str, cells: ArrayLike) -> Column:
    array = np.asarray(cells)
    if array.dtype.kind in "UO":
        return Column(0, name, np.full(len(array), np.nan), as_texts(array.tolist()), "text")
    values = np.ascontiguousarray(array, np.float64)
    return Column(0, name, np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values)
