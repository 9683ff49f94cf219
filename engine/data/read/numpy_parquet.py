"""NumPy files, and the typed columns that Parquet files and DataFrames have too."""

from __future__ import annotations

from collections import Counter
from typing import Any, BinaryIO
from zipfile import ZipFile

import numpy as np
import polars as pl
from numpy.lib import format as npy
from numpy.typing import NDArray

from engine.data.column import Kind
from engine.data.limits import check_shape
from engine.data.parse.raw import RawColumn
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

Named = list[tuple[str, RawColumn, Kind | None]]


def read_npz(archive: ZipFile) -> tuple[Named, list[str]]:
    """The arrays of the commonest length as columns, and the names of the other arrays. Scalars are ignored."""
    arrays = {}
    members = [name for name in archive.namelist() if name.endswith(".npy")]
    for index, name in enumerate(members):
        checkpoint(0.7 * index / len(members))
        with archive.open(name) as member:
            arrays[name.removesuffix(".npy")] = _array(member)
    return _columns_of(arrays)


def read_npy(file: BinaryIO) -> tuple[Named, list[str]]:
    return _columns_of({"": _array(file)})


def _array(file: Any) -> NDArray[Any]:
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _order, dtype = header(file)
    if dtype.hasobject:
        message = _("The file holds Python objects, and loading those could run code. Save arrays of numbers instead.")
        raise Refusal("pickled", message)
    if shape:
        check_shape(shape[0], shape[1] if len(shape) == 2 else 1)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _columns_of(arrays: dict[str, NDArray[Any]]) -> tuple[Named, list[str]]:
    listed = {name: array for name, array in arrays.items() if array.ndim}
    if any(array.size > 1 for array in listed.values()):
        listed = {name: array for name, array in listed.items() if array.size != 1}
    lengths = Counter(len(array) for array in listed.values() if array.ndim < 3)
    length = max(lengths, key=lambda length: (lengths[length], length), default=0)
    series, skipped = [], []
    for name, array in listed.items():
        if len(array) != length or array.ndim > 2 or (array.dtype.kind not in "biufUSM" and not array.dtype.names):
            skipped.append(name)
        elif array.dtype.names:
            series += [series_of(field, array[field]) for field in array.dtype.names]
        elif array.size == length:
            series.append(series_of(name, array.ravel()))
        else:
            series += [series_of(name and f"{name}{index}", cells) for index, cells in enumerate(array.T, 1)]
    check_shape(length, len(series))
    return [raw_column(cells) for cells in series], skipped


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
