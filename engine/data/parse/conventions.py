"""A file's columns read together, so that one column's decimal mark or date order can resolve another's."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import polars as pl

from engine.data.column import Column, Convention, Mark
from engine.data.parse.column_type import LONG_COLUMN_ROWS, UntypedColumn
from engine.progress import checkpoint

T = TypeVar("T")


def read_columns(
    untyped_columns: Sequence[UntypedColumn],
    given: Convention,
    separator: str | None,
    proved: Mark | None = None,
) -> list[Column]:
    """A convention comes from the column's own cells, else `given`, else the other columns, else the file's style.

    `proved` is the decimal mark of cells that have become numbers already.
    """
    proofs = _each(lambda untyped: untyped.proven, untyped_columns, 0.7, 0.85)
    decimals = {proved, *(proof.decimal for proof in proofs)} - {None}
    orders = {proof.date_order for proof in proofs} - {None}
    decimal = given.decimal or (decimals.pop() if len(decimals) == 1 else None)
    order = given.date_order or (orders.pop() if len(orders) == 1 else None)
    names = "".join(untyped.name for untyped in untyped_columns)
    east_asian = not names.isascii() and re.search("[ぁ-ヿ一-鿿가-힣]", names)

    def by_file_style(untyped: UntypedColumn) -> Mark | None:
        if (
            untyped.kind != "number"
            or untyped.notation
            or not len(untyped.raw.rows)
            or not untyped.numerals.ambiguous.any()
        ):
            return None
        if separator in (",", " ", "") and untyped.numerals.has("."):
            return "."
        likely = separator == "," or east_asian or untyped.numerals.suggest_point(untyped.stored > 0)
        return "." if likely and separator != ";" else None

    def read(untyped: UntypedColumn) -> Column:
        fitting = order if untyped.kind != "date" or untyped.notation or order in untyped.dates.choices else None
        own = untyped.proven
        suffix = own.suffix or (given.suffix if given.suffix and untyped.asks_about_suffix else None)
        # 1.234 € is an amount, or the price of a litre, whatever the other columns show.
        open_amounts = not own.decimal and decimal != "," and untyped.holds_continental_amounts
        mark = own.decimal or (given.decimal if open_amounts else decimal or by_file_style(untyped))
        return _in_nfc(untyped.column(Convention(mark, own.date_order or fitting, suffix, given.fixed_century)))

    return _each(read, untyped_columns, 0.85, 1)


def _each(
    work: Callable[[UntypedColumn], T], untyped_columns: Sequence[UntypedColumn], start: float, end: float
) -> list[T]:
    long = any(len(untyped.raw.rows) > LONG_COLUMN_ROWS for untyped in untyped_columns)
    pool, results = ThreadPoolExecutor(pl.thread_pool_size()), []
    try:
        for result in pool.map(work, untyped_columns) if long else map(work, untyped_columns):
            results.append(result)
            checkpoint(start + (end - start) * len(results) / len(untyped_columns))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _in_nfc(column: Column) -> Column:
    """Text in Unicode NFC, so that a category typed on a Mac is the same category."""
    if column.kind != "text" or column.typed is None:
        return column
    if column.typed.str.len_chars().sum() == column.typed.str.len_bytes().sum():
        return column
    loose = column.typed.filter(column.typed.str.contains("[\u0300-\u036f\u3099\u309a]")).unique().to_list()
    if not loose:
        return column
    return replace(column, typed=column.typed.replace(loose, [unicodedata.normalize("NFC", text) for text in loose]))
