"""Reading parts of a table: to copy them, to find a text, and to sum a column up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints
from engine.data.cells import unreadable
from engine.data.column import Column, Convention, Texts, as_texts, plain_texts
from engine.data.conventions import guarded
from engine.language import _
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.wording import figure

_BLOCK_CELLS = 200_000
_LEAST_BLOCK_ROWS = 1000
"""Each column of a block costs some calls of polars, however short it is."""


@dataclass(frozen=True, eq=False)
class Area:
    """A block of cells, by ascending positions."""

    rows: Ints
    columns: Sequence[int]


def joined(areas: Sequence[Area]) -> Area:
    """Areas that share their rows or their columns, as one block."""
    if len(areas) == 1:
        return areas[0]
    rows = np.sort(np.concatenate([area.rows for area in areas]))
    whole = Area(rows[np.diff(rows, prepend=-1) > 0], sorted({index for area in areas for index in area.columns}))
    if len(whole.rows) * len(whole.columns) > sum(len(area.rows) * len(area.columns) for area in areas):
        raise Refusal("ragged_selection", _("Select blocks that share their rows or their columns."))
    return whole


def tab_separated(columns: Sequence[Column], names: bool = False, decimal_comma: bool = False) -> Iterator[bytes]:
    """Pieces of UTF-8 for a spreadsheet: every digit, and an apostrophe before text that it would run."""
    convention = Convention("," if decimal_comma else ".")
    length, step = len(columns[0]), max(_BLOCK_CELLS // len(columns), _LEAST_BLOCK_ROWS)
    end = b"\n" if length + names > 1 else b""
    if names:
        yield _lines([guarded(as_texts([column.name])) for column in columns]) + end
    for start in range(0, length, step):
        checkpoint(start / length)
        rows = np.arange(start, min(start + step, length))
        yield _lines([_for_spreadsheet(column.take(rows), convention) for column in columns]) + end


def _for_spreadsheet(column: Column, convention: Convention) -> Texts:
    if column.kind == "text" or column.role == "code" or column.doubt:
        return guarded(column.texts())
    plain = plain_texts(column.values, column.kind, convention)
    return plain if column.typed is None else plain.fill_null(guarded(column.typed))


def _lines(columns: list[Texts]) -> bytes:
    cell = pl.all().fill_null("")
    quoted = pl.when(cell.str.contains(r'[\t\r\n"]')).then(
        cell.str.replace_all('"', '""', literal=True).str.replace(r"(?s)^(.*)$", '"${1}"')
    )
    frame = pl.DataFrame({str(index): texts for index, texts in enumerate(columns)}).select(quoted.otherwise(cell))
    text: str = frame.select(pl.concat_str(pl.all(), separator="\t").str.join("\n")).item()
    return text.encode()


def find(columns: Sequence[Column], text: str, after: tuple[int, int], backwards: bool) -> tuple[int, int] | None:
    """The row and column of the next cell that holds the text, in any case or width, going round past the end."""
    width, wanted = len(columns), _folded(pl.Series([text]))[0]
    places = [np.empty(0, np.int64)]
    for index, column in enumerate(columns):
        checkpoint(index / width)
        holds = _folded(column.texts()).str.contains(wanted, literal=True).fill_null(False)
        places.append(np.flatnonzero(holds.to_numpy()) * width + index)
    if not len(found := np.concatenate(places)):
        return None
    ahead = (found - (after[0] * width + after[1])) * (-1 if backwards else 1)
    return divmod(int(found[np.argmin((ahead - 1) % (len(columns[0]) * width))]), width)


def _folded(texts: Texts) -> Texts:
    return texts.str.normalize("NFKC").str.to_lowercase()


def statistics(column: Column) -> list[str]:
    """Count, missing, mean, SD and range, a line each."""
    count = column.count
    lines = [_("Count: {count:,}").format(count=count), _("Missing: {count:,}").format(count=len(column) - count)]
    if slips := np.count_nonzero(unreadable(column)):
        lines.append(_("Unreadable: {count:,}").format(count=slips))
    if column.kind == "text":
        return [*lines, _("Different texts: {count:,}").format(count=len(column.levels[1]))]
    if not count:
        return lines
    values = column.values[column.present]
    scale = np.abs(values).max() or 1.0  # Squares of 1e200 would overflow.
    mean, spread = (values / scale).mean() * scale, (values / scale).std(ddof=1) if count > 1 else np.nan
    ends = np.array([mean, values.min(), values.max()])
    middle, low, high = (
        plain_texts(np.floor(ends), "date", Convention()) if column.kind == "date" else map(figure, ends)
    )
    return [
        *lines,
        _("Mean: {value}").format(value=middle),
        _("SD: {value}").format(value=figure(float(spread) * float(scale))),
        _("Range: {low} to {high}").format(low=low, high=high),
    ]


def rounding(values: Floats) -> Callable[[float], str]:
    """A way to write numbers beside these, with as many decimals as five or six digits of a typical one take."""
    sizes = np.abs(values[:: len(values) // 1000 + 1])
    typical = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 1.0
    if not 1e-4 < typical < 1e12:
        return lambda value: f"{value:.6g}"
    decimals = max(0, 5 - round(float(np.log10(typical))))
    return lambda value: f"{value:z.{decimals}f}" if abs(value) < 1e15 else f"{value:.6g}"
