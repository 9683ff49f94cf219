"""Delimited text into a grid of raw cells, a block of lines at a time."""

from __future__ import annotations

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from importlib import util
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.limits import check_shape
from engine.data.parse.numbers import is_number
from engine.data.parse.raw import Grid, Row, grid_of
from engine.data.read.other_formats import refuse_other_format
from engine.data.read.text.delimited_fast import GrowingColumn, Plan
from engine.data.read.text.encodings import encoding_of
from engine.data.read.text.space_aligned import Splitter, is_aligned, splitter_for
from engine.data.read.text.stray_quotes import may_have_stray_quotes, without_stray_quotes
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.option_names import with_options
from engine.text.translation import _

HEAD_LINES = 200
BLOCK = 2**21
"""In bytes. The allocator reuses blocks this small, whereas larger ones cause page faults."""
_BLOCK_COLUMNS = 16
"""Each column of a block has a fixed cost, so a block grows by BLOCK for so many of them."""
_LONGEST_RECORD = 2**26
ONE_COLUMN = ""
REMARK = re.compile(r'#|//(\s|$)|```|"?sep=', re.IGNORECASE)


def _own_csv() -> Any:
    """The csv module limits a field's size for the whole process. A second instance of its core has its own limit."""
    spec = util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**30)
    return module


csv = _own_csv()

Part = tuple[Grid, Ints, int]
"""Cells, the count of each line's fields, and the count of lines with stray quotes."""


@dataclass(frozen=True, eq=False)
class Delimited:
    grid: Grid
    fields: Ints
    """How many fields each line had, at most."""
    encoding: str
    separator: str
    plan: Plan
    quoted: bool
    """Whether the first lines have quotation marks."""
    stray_lines: int


def not_text() -> Refusal:
    message = with_options(
        _(
            "This is not a table that Planefit can read. Save it as CSV (UTF-8) or xlsx. "
            "If it is text in an unusual encoding, name that (--encoding)."
        )
    )
    return Refusal("not_a_table", message)


def read_delimited(
    file: BinaryIO, encoding: str | None, separator: str | None, compact: bool, obey_quotes: bool = False
) -> Delimited:
    """With `compact`, a large file's columns that start with plain numbers become values as they are read."""
    source = _Source(file, encoding)
    blocks = source.blocks()
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    line_end = next(islice(re.finditer(rb"\r\n?|\n", first), HEAD_LINES, None), None)
    end = _record_end(first, line_end.end()) if line_end else len(first)
    head = first[:end].decode()
    controls = len(re.findall(r"[\0-\x08\x0e-\x19]", head[:50_000]))
    refuse_other_format(first)
    if 50 * controls > len(head[:50_000]) + 100:
        raise not_text()
    separator, split = _separator_of(head, separator)
    obey_quotes = obey_quotes or bool(split)

    def rows_in(text: str) -> tuple[list[Row], int]:
        rows = records(text, "\t" if split else separator)
        return (rows, 0) if obey_quotes else without_stray_quotes(text, rows, separator)

    rows, stray_lines = rows_in(_tabbed(head, split))
    plan = Plan.of(rows, "\t" if split else separator, compact and source.size > BLOCK // 2)
    source.block *= min(1 + len(plan.types) // _BLOCK_COLUMNS, 8)

    def read(block: bytes) -> Part:
        block = _tabbed(block.decode(), split).encode() if split else block
        grid = plan.split(block)
        if grid and (obey_quotes or not may_have_stray_quotes(block, grid, separator)):
            return grid, np.full(len(grid[0]), len(grid), np.int16), 0
        return _part_of(*rows_in(block.decode()))

    columns: list[GrowingColumn] = []
    fields, height, expected = [], 0, int(1.3 * len(rows) * source.size / max(end, 1))
    for grid, counts, strays in chain([_part_of(rows, 0)], _in_order(read, filter(None, chain([first[end:]], blocks)))):
        check_shape(height + len(counts), max(len(columns), len(grid)))
        columns += [GrowingColumn(min(expected, source.size // len(grid))) for _new in grid[len(columns) :]]
        for column, part in zip(columns, grid, strict=False):
            column.add(height, part)
        fields.append(counts)
        height, stray_lines = height + len(counts), stray_lines + strays
        checkpoint(0.7 * file.tell() / max(source.size, 1))
    grid = [column.finish(height) for column in columns]
    return Delimited(
        grid, np.concatenate(fields), source.encoding or "utf_8", separator, plan, '"' in head, stray_lines
    )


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


def _part_of(rows: list[Row], stray_lines: int) -> Part:
    fields = list(map(len, rows))
    check_shape(len(rows), max(fields, default=0))
    return grid_of(rows), np.array(fields, np.int16), stray_lines


def _in_order(read: Callable[[bytes], Part], blocks: Iterator[bytes]) -> Iterator[Part]:
    """Reads a few blocks side by side, and never gets further ahead than that."""
    workers = min(pl.thread_pool_size(), 8)
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Part]] = deque()
        for block in blocks:
            pending.append(pool.submit(read, block))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Source:
    """A file as blocks of whole records in UTF-8."""

    def __init__(self, file: BinaryIO, encoding: str | None) -> None:
        self._file, self.encoding = file, encoding
        self.size, self.block = file.seek(0, io.SEEK_END), BLOCK

    def blocks(self) -> Iterator[bytes]:
        held = b""
        for data in self._recoded():
            data = held + data
            end = _record_end(data, data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1)
            held = data[end:]
            if len(held) > _LONGEST_RECORD:
                raise not_text()
            if self._file.tell() >= self.size:
                # Old Windows programs end a file with Ctrl-Z.
                data = data.removesuffix(b"\x1a")
                end, held = len(data), b""
            if end:
                yield data[:end]
        if held:
            yield held

    def _recoded(self) -> Iterator[bytes]:
        decoder, start = None, 0
        while start < self.size:
            self._file.seek(start + self.block)
            length = self.block + len(self._file.readline(BLOCK))
            self._file.seek(start)
            data, start = self._file.read(length), start + length
            # ASCII reads the same in every encoding on offer, so the first block that holds more is the sample.
            if not self.encoding and not data.isascii():
                self.encoding = encoding_of(data if start >= self.size else data[: len(data) & ~1])
                if not self.encoding:
                    raise not_text()
            if self.encoding and codecs.lookup(self.encoding).name != "utf-8":
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                data = decoder.decode(data, final=start >= self.size).encode()
            yield data


def _record_end(data: bytes, end: int) -> int:
    """`end`, or the start of the record if that is inside a quoted cell. An unmatched quote far back is ignored."""
    if b'"' not in data or data.count(b'"', 0, end) % 2 == 0:
        return end
    start, marks = end, 0
    for _line in range(HEAD_LINES // 2):
        previous = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
        marks += data.count(b'"', previous, start)
        if marks % 2:
            return previous or end
        start = previous
    return end


def _separator_of(head: str, given: str | None) -> tuple[str, Splitter | None]:
    lines = [line for line in re.split(r"\r\n?|\n", head) if line.strip() and not REMARK.match(line)]
    if given is None and (declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)):
        given = declared[1]
    if not lines or given not in (None, " "):
        return "," if given is None else given, None
    if given is None:
        import clevercsv  # noqa: PLC0415 - 86 ms of the launch

        step = min(1 + sum(map(len, lines)) // 1500, 1 + len(lines) // 6)
        sample = "\n".join(lines[:1] + lines[1::step])[:100_000].replace("\0", "")
        # The sniffer's time grows with the square of a cell's length.
        sample = re.sub(r'([^,;\t|，\n]{100})[^,;\t|，"\n]+', r"\1", sample)
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t|，")
        found = dialect.delimiter if dialect else None
        if found == "," and "," not in lines[0] and len(lines) > 1 and all(map(is_number, lines[1:])):
            return ONE_COLUMN, None
        if found and not is_aligned(lines, found):
            return found, None
    split = splitter_for(lines)
    return (" ", split) if split else (ONE_COLUMN, None)


def _tabbed(text: str, split: Splitter | None) -> str:
    return "".join("\t".join(split(line)) + "\n" for line in text.splitlines()) if split else text
