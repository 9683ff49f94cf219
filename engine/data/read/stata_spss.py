"""Stata and SPSS files, with their labels and the values that they declare missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

import polars as pl

from engine.data.limits import check_shape
from engine.data.parse.raw import RawColumn
from engine.data.read.grid_to_table import Reading, ReadOptions, read_named
from engine.data.read.notes import from_file
from engine.data.read.parquet import period_starts
from engine.data.read.typed_columns import Named, raw_column
from engine.data.read.workbook.marks import duration_text
from engine.progress import checkpoint
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _

_MONTHS_IN_PERIOD = {"%tm": 1, "%tq": 3, "%th": 6}
"""Stata counts these periods from 1960."""


def read_stata_or_spss(file: BinaryIO, options: ReadOptions) -> Reading:
    is_spss = file.read(1) == b"$"
    # Only with `user_missing` does the library tell which values are declared missing, and it then keeps them.
    declared = _load(file, is_spss, metadataonly=True, user_missing=True, encoding=options.encoding)[1]
    check_shape(declared.number_rows or 0, len(declared.column_names))
    frame, about = _load(file, is_spss, user_missing=is_spss and options.as_stored, encoding=options.encoding)
    if times := [series.name for series in frame if series.dtype == pl.Time]:
        # As a time of day, 25:00 would be 1:00.
        counts = _load(file, is_spss, usecols=times, disable_datetime_conversion=True, encoding=options.encoding)[0]
        frame = frame.with_columns(_durations(series / (86_400 if is_spss else 86_400_000)) for series in counts)
    checkpoint(0.7)
    named: Named = []
    labelled = []
    for series in frame:
        months = _MONTHS_IN_PERIOD.get((about.original_variable_types.get(series.name) or "").replace("-", "")[:3])
        if months and series.dtype.is_numeric():
            series = period_starts(series.cast(pl.Int64) * months - 120, "M")
        wants_labels = not options.as_stored and options.kinds.get(series.name, "text") == "text"
        labels = _labelled(series, about.variable_value_labels.get(series.name, {})) if wants_labels else None
        named.append(raw_column(series) if labels is None else (series.name, RawColumn.of(labels), "text"))
        labelled += [series.name] * (labels is not None)
    missing = [] if options.as_stored else list(declared.missing_ranges)
    problems = [
        from_file(message.format(names=listing(quoted(names), 3)), names)
        for names, message in (
            (labelled, _("Read the codes in {names} as their labels.")),
            (missing, _("Left blank the values that the file declares missing in {names}.")),
        )
        if names
    ]
    reading = read_named(named, [], options)
    if labelled and not any(column.kind == "number" for column in reading.table.columns):
        message = with_options(
            _("Every column of numbers has labels. To fit their codes, read them as stored (--as-stored).")
        )
        problems.insert(0, replace(from_file(message), code="only_labels", severity="warning"))
    descriptions = [label or "" for label in about.column_labels]
    preview = [*reading.preview[:1], *[descriptions] * any(descriptions), *reading.preview[1:]]
    used = replace(reading.options, encoding=options.encoding, as_stored=options.as_stored)
    return replace(reading, options=used, problems=(*problems, *reading.problems), preview=preview)


def _load(file: BinaryIO, is_spss: bool, **settings: Any) -> tuple[pl.DataFrame, Any]:
    import pyreadstat  # noqa: PLC0415 - 60 ms of the launch

    file.seek(0)
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        frame, about = read(file, output_format="polars", **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise ValueError from error
    return frame, about


def _durations(days: pl.Series) -> pl.Series:
    return pl.Series(days.name, [None if value is None else duration_text(value) for value in days], pl.String)


def _labelled(series: pl.Series, labels: Mapping[Any, str]) -> pl.Series | None:
    """None unless every value has a label: a scale with only its ends named stays numbers."""
    codes = series.drop_nulls().unique().to_list() if labels else []
    if not codes or not all(labels.get(code, "").strip() for code in codes):
        return None
    uses = Counter(labels[code] for code in codes)
    names = [labels[code] + (f" ({str(code).removesuffix('.0')})" if uses[labels[code]] > 1 else "") for code in codes]
    return series.replace_strict(codes, names, default=None, return_dtype=pl.String)
