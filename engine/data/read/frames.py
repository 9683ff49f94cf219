"""Tables in memory: pandas and polars DataFrames, and dicts of arrays or lists. pandas is never imported."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.data.column import UNIX_EPOCH, Kind
from engine.data.parse.raw import RawColumn
from engine.data.read.grid_to_table import Reading, ReadOptions, read_named
from engine.data.read.typed_columns import holds_cells, raw_column, series_of
from engine.problems import Refusal
from engine.text.translation import _

_DAY = np.timedelta64(1, "D")


class _PandasFrame(Protocol):
    def items(self) -> Iterable[tuple[Any, Any]]: ...


Frame = Mapping[Any, Any] | pl.DataFrame | _PandasFrame


def read_frame(frame: Frame, options: ReadOptions) -> Reading:
    """The cells are copied, so a later change to `frame` does not reach the table."""
    if not isinstance(frame, Mapping | pl.DataFrame) and not (hasattr(frame, "items") and hasattr(frame, "columns")):
        message = _("The data must be a path, a DataFrame or a dict of columns, not {kind}.")
        raise TypeError(message.format(kind=type(frame).__name__))
    items: list[tuple[Any, Any]] = list((frame.to_dict() if isinstance(frame, pl.DataFrame) else frame).items())
    indexes = [cells.index for _label, cells in items if hasattr(cells, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise Refusal("unequal_columns", _("The Series have different indexes. Join them in a DataFrame first."))
    columns = [(name := column_name(label), _column(name, cells, name in options.kinds)) for label, cells in items]
    named = [(name, *column) for name, column in columns if column]
    if not named:
        raise Refusal("no_data", _("The table has no data yet."))
    if len({len(raw) for _name, raw, _kind in named}) > 1:
        raise Refusal("unequal_columns", _("The columns are not equally long."))
    return read_named(named, [name for name, column in columns if not column], options)


def column_name(label: object) -> str:
    """The levels of a pandas MultiIndex are joined by spaces."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _column(name: str, cells: Any, has_kind: bool) -> tuple[RawColumn, Kind | None] | None:
    """None for a polars column of lists or other things that are no cells. `has_kind` if the user gave one."""
    declared = getattr(cells, "dtype", None)
    if isinstance(cells, pl.Series):
        if not holds_cells(cells.dtype):
            return None
        raw, kind = raw_column(cells)[1:]
        is_category = isinstance(declared, pl.Categorical | pl.Enum)
    else:
        is_category = getattr(declared, "name", None) == "category"
        array = _array(name, cells.astype(object) if is_category else cells)
        if array.dtype.kind == "M" and not has_kind and _are_whole_days(array):
            days = array.astype("datetime64[D]").astype(float) + UNIX_EPOCH
            return replace(RawColumn.numeric(days), dated=True), "date"
        if array.dtype.kind == "m":
            array = array / _DAY
        raw, kind = raw_column(series_of(name, array))[1:] if array.dtype.kind in "biufM" else (_objects(array), None)
    copied = raw if raw.is_all_text else RawColumn(raw.values.copy(), raw.rows, raw.texts)
    return copied, "text" if is_category else kind


def _are_whole_days(moments: NDArray[Any]) -> bool:
    """Such dates need not be spelled out and read again, which takes longer than a fit over time."""
    days = moments.astype("datetime64[D]")
    return bool(len(days) and ((days == moments) & (np.abs(days.astype(float)) < 100_000)).all())


def _array(name: str, cells: Any) -> NDArray[Any]:
    """A list stays objects unless all are numbers: NumPy would turn the numbers and NaN among strings into strings."""
    array = np.asarray(cells.tolist() if np.ma.isMaskedArray(cells) else cells)
    if array.ndim != 1 or array.dtype.kind in "cV":
        raise Refusal("not_a_column", _("“{name}” must hold one number, date or text for each row.").format(name=name))
    return array if array.dtype.kind in "biuf" or hasattr(cells, "dtype") else np.array(cells, object)


def _objects(array: NDArray[Any]) -> RawColumn:
    """Numbers stay numbers. The rest is spelled out, and read as a file's cells are."""
    cells = [_cell(cell) for cell in array]
    texts = RawColumn.of(pl.Series([cell if isinstance(cell, str) else None for cell in cells], dtype=pl.String))
    values = np.array([np.nan if isinstance(cell, str) else cell for cell in cells], np.float64)
    return RawColumn(values, texts.rows, texts.texts)


def _cell(cell: Any) -> float | str:
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[us]").item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):  # pandas' NA and NaT
        return np.nan
    if isinstance(cell, timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / _DAY)
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None).isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")
    if isinstance(cell, Real | Decimal | np.bool_):
        too_large = abs(int(cell)) >= 2**53 if isinstance(cell, Integral) else np.isinf(float(cell))
        return str(cell) if too_large else float(cell)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
