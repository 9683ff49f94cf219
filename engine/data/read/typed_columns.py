"""Columns whose type their source declares, as arrays, DataFrames, Parquet, Stata and SPSS do."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.data.column import Kind
from engine.data.parse.raw import RawColumn

Named = list[tuple[str, RawColumn, Kind | None]]


def series_of(name: str, array: NDArray[Any]) -> pl.Series:
    if array.dtype.kind == "S":
        return pl.Series(name, np.char.decode(array, "utf-8", "replace"))
    usual = {"f": "float64", "M": "datetime64[ms]"}.get(array.dtype.kind, array.dtype.newbyteorder("="))
    return pl.Series(name, np.ascontiguousarray(array, usual))


def holds_cells(kind: pl.DataType) -> bool:
    return not kind.is_nested() and kind not in (pl.Binary, pl.Object)


def raw_column(series: pl.Series) -> tuple[str, RawColumn, Kind | None]:
    name, kind = series.name, series.dtype
    if isinstance(kind, pl.Datetime):
        moments = series.dt.replace_time_zone(None).dt.to_string("%Y-%m-%d %H:%M:%S%.f")
        return name, RawColumn.of(moments.str.strip_suffix(" 00:00:00")), "date"
    if kind == pl.Duration:
        series = series.dt.total_microseconds() / 86_400e6
    elif not kind.is_numeric() and kind != pl.Boolean:
        return name, RawColumn.of(series.cast(pl.String)), None
    values = series.cast(pl.Float64).to_numpy()
    odd = np.abs(values) >= 2**53 if kind.is_integer() else np.isinf(values)
    if not odd.any():
        return name, RawColumn.numeric(values), "number"
    texts = series.filter(odd).cast(pl.String)
    return name, RawColumn(np.where(odd, np.nan, values), np.flatnonzero(odd), texts), "number"
