"""Delimited text into a grid of raw cells, a block of lines at a time."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.aligned import Splitter, is_aligned, splitter_for
from engine.data.limits import check_shape
from engine.data.numbers import is_missing, is_number
from engine.data.raw import Grid, RawColumn, Row, grid_of, matches
from engine.language import _
from engine.problems import Refusal
from engine.progress import checkpoint

HEAD = 2**16
BLOCK = 2**22
ONE_COLUMN = ""
REMARK = re.compile(r'#|```|"?sep=', re.IGNORECASE)

csv.field_size_limit(2**30)


@dataclass(frozen=True, eq=False)
class Delimited:
    grid: Grid
    separator: str
    fields: Ints
    """How many fields each line had, at most."""
    assumed: dict[int, Literal["whole", "decimal"]]
    """The columns whose plain cells were taken as numbers without keeping their text."""


def encoding_of(file: BinaryIO) -> str:
    import charset_normalizer

    # ASCII reads the same in all of them, so the sample is the first stretch that holds anything else.
    stretches = iter(lambda: file.read(2**18) + file.readline(2**18), b"")
    sample = next((stretch for stretch in stretches if not stretch.isascii()), b"")
    # A stretch ends with the byte 0A, which in UTF-16 can be half a character.
    sample = sample[:-1] if len(sample) % 2 and sample.endswith(b"\n") else sample
    file.seek(0)
    best = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"]).best()
    if best is None:
        raise not_text()
    return best.encoding


def not_text() -> Refusal:
    message = _(
        "This is not a table that Planefit can read. Save it as CSV (UTF-8) or xlsx. "
        "If it is text in an unusual encoding, name that with --encoding."
    )
    return Refusal("not_a_table", message)


def read_delimited(file: BinaryIO, encoding: str, separator: str | None, compact: bool = True) -> Delimited:
    """With `compact`, columns that start with plain numbers are turned into values as they are read."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    blocks = _blocks(file, encoding)
    head = next(blocks, b"").decode().lstrip("\ufeff")
    if 50 * len(re.findall(r"[\0-\x08\x0e-\x19]", head)) > len(head) + 100 or re.match(
        r"\s*(<[!?a-z]|%PDF|\[?\s*\{\s*\")", head
    ):
        raise not_text()
    separator, split = _separator_of(head, separator)
    rows = records(_tabbed(head, split), "\t" if split else separator)
    fields = [np.array([len(row) for row in rows], np.int64)]
    check_shape(len(rows), int(fields[0].max(initial=0)))
    parts = [grid_of(rows)]
    recent = [row for row in rows[len(rows) // 2 :] if row]
    width = Counter(map(len, recent)).most_common(1)[0][0] if recent else 1
    types = [_plain_type([row[index] for row in recent if len(row) == width]) for index in range(width)]
    types = types if compact else [None] * width

    def read(block: bytes) -> tuple[Grid, Ints]:
        block = _tabbed(block.decode(), split).encode() if split else block
        return _read_block(block, "\t" if split else separator, types)

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        pending: deque[Future[tuple[Grid, Ints]]] = deque()
        while (block := next(blocks, None)) is not None or pending:
            if block is not None:
                pending.append(pool.submit(read, block))
            if block is None or len(pending) > pl.thread_pool_size():
                grid, counts = pending.popleft().result()
                parts.append(grid)
                fields.append(counts)
                check_shape(sum(map(len, fields)), max(map(len, parts)))
                checkpoint(0.7 * file.tell() / size)
        lengths = [len(counts) for counts in fields]
        joined = list(pool.map(lambda index: _join(parts, lengths, index), range(max(map(len, parts)))))
    assumed: dict[int, Literal["whole", "decimal"]] = {
        index: "whole" if kind is pl.Int64 else "decimal" for index, kind in enumerate(types) if kind and len(parts) > 1
    }
    return Delimited(joined, separator, np.concatenate(fields), assumed)


def records(text: str, separator: str, trim: bool = True) -> list[Row]:
    """Each line's fields. A quotation mark that is never closed is a character, and swallows no lines."""
    lines = io.StringIO(text, newline="").readlines()
    rows: list[Row] = []
    separator, start = separator or "\x1f", 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader, done = csv.reader(rest, delimiter=separator, skipinitialspace=trim, strict=True), 0
        try:
            for row in reader:
                rows.append(row)
                done = reader.line_num
        except csv.Error:
            line = lines[start + done].rstrip("\r\n")
            loose = csv.reader([line], delimiter=separator, skipinitialspace=trim)
            rows.append(line.split(separator) if line.count('"') % 2 else next(loose))
            done += 1
        start += done
    return rows


def _blocks(file: BinaryIO, encoding: str) -> Iterator[bytes]:
    """Whole records in UTF-8: a small head, then large blocks."""
    recode = codecs.lookup(encoding).name != "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    held, size = b"", HEAD
    while data := file.read(size):
        if recode:
            data = decoder.decode(data).encode()
        elif b"\n" in data:
            data += file.readline(BLOCK)
        data = held + data if held else data
        end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
        if b'"' in data and data.count(b'"', 0, end) % 2:
            end = _record_end(data, end)
        held = data[end:]
        if size == HEAD and data.count(b"\n") + data.count(b"\r") < 100 and len(data) < BLOCK:
            held = data
        elif end:
            yield data[:end] if held else data
            size = BLOCK
        elif len(held) > 16 * BLOCK:
            raise not_text()
    if held := held + decoder.decode(b"", final=True).encode():
        yield held


def _record_end(data: bytes, end: int) -> int:
    """Step back out of a quoted cell of several lines. If none opens nearby, the odd mark was a stray one."""
    start, marks = end, 0
    for _line in range(200):
        previous = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
        marks += data.count(b'"', previous, start)
        if marks % 2:
            return previous or end
        start = previous
    return end


def _separator_of(head: str, given: str | None) -> tuple[str, Splitter | None]:
    lines = [line for line in re.split(r"\r\n?|\n", head)[:200] if line.strip() and not REMARK.match(line)]
    if given is None and (declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)):
        given = declared[1]
    if not lines or given not in (None, " "):
        return "," if given is None else given, None
    if given is None:
        import clevercsv

        step = 1 + sum(map(len, lines)) // 4000
        sample = lines if step == 1 else lines[:1] + lines[1 :: min(step, 1 + len(lines) // 6)]
        dialect = clevercsv.Sniffer().sniff("\n".join(sample)[:100_000], delimiters=",;\t|")
        if dialect and dialect.delimiter and not is_aligned(lines, dialect.delimiter):
            one_column = (
                dialect.delimiter == "," and "," not in lines[0] and len(lines) > 1 and all(map(is_number, lines[1:]))
            )
            return ONE_COLUMN if one_column else dialect.delimiter, None
    split = splitter_for(lines)
    return (" ", split) if split else (ONE_COLUMN, None)


def _tabbed(text: str, split: Splitter | None) -> str:
    return "".join("\t".join(split(line)) + "\n" for line in text.splitlines()) if split else text


def _plain_type(cells: Row) -> type[pl.DataType] | None:
    cells = [cell for cell in cells[-50:] if not is_missing(cell)]
    if not cells or not all(re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]+)?", cell) for cell in cells):
        return None
    return pl.Int64 if all(cell.lstrip("-").isdigit() for cell in cells) else pl.Float64


def _read_block(block: bytes, separator: str, types: list[type[pl.DataType] | None]) -> tuple[Grid, Ints]:
    frame = _regular_frame(block, separator, len(types))
    if frame is None:
        rows = records(block.decode(), separator)
        fields = np.array([len(row) for row in rows], np.int64)
        check_shape(len(rows), int(fields.max(initial=0)))
        return grid_of(rows), fields
    grid = [_compacted(texts, kind) for texts, kind in zip(frame, types, strict=True)]
    return grid, np.broadcast_to(len(types), len(frame))


def _regular_frame(block: bytes, separator: str, width: int) -> pl.DataFrame | None:
    """The block as polars splits it, unless it has a ragged line or a loose way with quotes or line ends."""
    if not separator or not separator.isascii() or (b'"' in block and f'{separator} "'.encode() in block):
        return None
    if b"\r" in block:
        data = np.frombuffer(block, np.uint8)
        if (data[np.flatnonzero(data[:-1] == 13) + 1] != 10).any():
            return None
    try:
        schema = {str(index): pl.String for index in range(width)}
        return pl.read_csv(block, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None


def _compacted(texts: pl.Series, kind: type[pl.DataType] | None) -> RawColumn:
    """Plain numbers as values. Whatever a value would not give back stays text: slips, 007, 20 digits."""
    if kind is None:
        return RawColumn.of(texts)
    numbers = texts.cast(kind, strict=False)
    values = numbers.to_numpy().astype(np.float64, copy=False)
    size = np.abs(values)
    padded = matches(texts.str.starts_with("0"))
    padded &= size >= 1 if kind is pl.Float64 else matches(texts.str.len_bytes() > 1)
    odd = padded | ~(size < 2**53)
    if np.count_nonzero(odd) == texts.null_count():
        return RawColumn.numeric(values)
    rest = RawColumn.of(texts.filter(odd))
    return RawColumn(np.where(odd, np.nan, values), np.flatnonzero(odd)[rest.rows], rest.texts)


def _join(parts: list[Grid], lengths: list[int], index: int) -> RawColumn:
    pieces = []
    for grid, length in zip(parts, lengths, strict=True):
        blank = RawColumn.numeric(np.broadcast_to(np.nan, length))
        pieces.append(grid[index] if index < len(grid) else blank)
        # Let go of each piece at once, or the whole table would be in memory twice.
        grid[index : index + 1] = [blank] * (index < len(grid))
    return RawColumn.joined(pieces)
