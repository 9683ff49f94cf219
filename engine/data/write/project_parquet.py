"""A table as Parquet plus a plain description, with nothing lost."""

from __future__ import annotations

import io
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, fields
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from engine.data.column import Column, Convention, Corrections, Doubt, Kind, Role
from engine.data.limits import check_shape
from engine.data.table import Table
from engine.progress import checkpoint


@dataclass(frozen=True)
class StoredColumn:
    id: int
    name: str
    kind: Kind
    convention: Convention
    role: Role
    doubt: Doubt | None
    formula: str
    plain_levels: bool = False
    corrections: Corrections = field(default_factory=Corrections)
    group: str = ""
    unit: str = ""


class _CancellableFile(io.RawIOBase):
    """Wraps a file for polars, so that a write can be cancelled and a full disk raises Python's own OSError."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._context = file, copy_context()
        self.error: Exception | None = None

    def write(self, piece: Any) -> int:
        if self.error is None:
            try:
                self._context.run(checkpoint)
                self._file.write(piece)
            except Exception as error:
                self.error = error
        return len(piece)


def describe_columns(table: Table) -> list[StoredColumn]:
    return [StoredColumn(*(getattr(column, f.name) for f in fields(StoredColumn))) for column in table.columns]


def write_cells(table: Table, file: BinaryIO) -> None:
    series = {"row": pl.Series(table.row_ids), "excluded": pl.Series(table.excluded)}
    if table.set_aside is not None:
        series["held out"] = pl.Series(table.set_aside)
    for column in table.columns:
        series[f"value {column.id}"] = pl.Series(column.values)
        if column.typed is not None:
            series[f"typed {column.id}"] = column.typed
    wrapped = _CancellableFile(file)
    pl.DataFrame(series).write_parquet(wrapped, compression="lz4", statistics=False)  # type: ignore[arg-type]
    if wrapped.error:
        raise wrapped.error


def read_cells(content: bytes, columns: Sequence[StoredColumn]) -> Table:
    """Raises ValueError if the cells are not those that `columns` describes."""
    try:
        stored_columns = len(pl.read_parquet_schema(content))
        check_shape(
            pl.scan_parquet(content).select(pl.len()).collect().item(), max(len(columns), stored_columns // 2 - 1)
        )
        frame = pl.read_parquet(content)

        def column(stored: StoredColumn) -> Column:
            values = frame[f"value {stored.id}"].cast(pl.Float64).to_numpy()
            typed = frame.get_column(f"typed {stored.id}", default=None)
            if np.isinf(values).any():
                raise ValueError(stored.name)
            return Column(values=values, typed=None if typed is None else typed.cast(pl.String), **vars(stored))

        ids, excluded = frame["row"].to_numpy().astype(np.int64), frame["excluded"].to_numpy().astype(bool)
        held_out = frame["held out"].to_numpy().astype(bool) if "held out" in frame else None
        return Table(tuple(map(column, columns)), ids, excluded).holding_out(held_out)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(str(error)) from error
