"""Parquet files, with what pandas adds to them: an index, and periods."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from io import BufferedReader
from typing import BinaryIO

import polars as pl

from engine.data.limits import check_shape
from engine.data.read.grid_to_table import Reading, ReadOptions, read_named
from engine.data.read.typed_columns import Named, holds_cells, raw_column
from engine.problems import is_panic
from engine.progress import checkpoint

_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
_SECONDS = {"D": 86_400, "h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}


def read_parquet(file: BinaryIO, options: ReadOptions) -> Reading:
    """Columns that hold lists or other things that are no cells are skipped and named."""
    os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"  # Or an offset such as +05:30 fails the whole file.
    # By its path, polars maps a file into memory. An unpacked one has none.
    source = file.name if isinstance(file, BufferedReader) else file.read()
    index = _index_names(source)
    scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    schema = scan.collect_schema()
    check_shape(scan.select(pl.len()).collect().item(), len(schema))
    names = sorted(schema, key=lambda name: name not in index)
    wanted = [name for name in names if holds_cells(schema[name])]
    named = _columns(scan, wanted) or [column for name in wanted for column in _columns(scan, [name])]
    if wanted and not named:
        raise ValueError
    checkpoint(0.7)
    read = dict.fromkeys(name for name, _raw, _kind in named)
    reading = read_named(named, [name for name in names if name not in read], options)
    # An index of dates is the table's time.
    columns = tuple(
        replace(column, role="index") if name in index and (column.role, column.kind) == ("data", "number") else column
        for name, column in zip(read, reading.table.columns, strict=True)
    )
    return replace(reading, table=replace(reading.table, columns=columns))


def _index_names(source: str | bytes) -> list[object]:
    with suppress(KeyError, TypeError, ValueError):
        return list(json.loads(pl.read_parquet_metadata(source)["pandas"])["index_columns"])
    return []


def _columns(scan: pl.LazyFrame, names: list[str]) -> Named:
    """Empty if any of them cannot be read."""
    places = {name: place for place, name in enumerate(scan.collect_schema())}
    try:
        frame = scan.select(pl.nth([places[name] for name in names])).collect()
        return [raw_column(_plain(series)) for series in frame]
    except BaseException as error:
        if isinstance(error, pl.exceptions.PolarsError | ValueError) or is_panic(error):
            return []
        raise


def _plain(series: pl.Series) -> pl.Series:
    kind = series.dtype
    if isinstance(kind, pl.Datetime):
        return series.to_physical().cast(pl.Datetime(kind.time_unit))  # Stored in UTC.
    if not isinstance(kind, pl.BaseExtension):
        return series
    if kind.ext_name() == "pandas.period":
        return period_starts(series.ext.storage(), json.loads(kind.ext_metadata() or "{}").get("freq", ""))
    if not holds_cells((stored := series.ext.storage()).dtype):
        raise ValueError
    return stored


def period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """pandas numbers periods from 1970. In such as Q-MAR or W-SUN, the anchor is where a year or week ends."""
    unit, _dash, anchor = re.sub("^[0-9]+", "", frequency).partition("-")
    number = pl.first()
    if months := {"M": 1, "Q": 3, "Y": 12, "A": 12}.get(unit):
        month = number * months + _MONTHS.index(anchor or "DEC") - 11
        start = pl.datetime(1970 + month // 12, month % 12 + 1, 1)
    elif unit == "W":
        start = pl.from_epoch((7 * number + _WEEKDAYS.index(anchor or "SUN") - 10) * 86_400)
    elif unit in _SECONDS:
        start = pl.from_epoch(number * _SECONDS[unit])
    else:
        raise ValueError
    return ordinals.to_frame().select(start.alias(ordinals.name)).to_series()
