"""Large blocks of regular lines, split by polars. Plain numbers become values at once; all else stays text."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints
from engine.data.column import Column, Mark, Texts
from engine.data.parse.numbers import is_missing
from engine.data.parse.raw import Grid, RawColumn, Row, matches

PlainType = type[pl.Int64] | type[pl.Float64] | type[pl.String]

_COMPRESSED = (b"x\x01", b"x^", b"x\x9c", b"x\xda", b"\x1f\x8b", b"(\xb5/\xfd")
"""polars would take a block that starts like this, as with the label x^2, for zlib, gzip or zstd."""


@dataclass(frozen=True)
class Plan:
    """The separator, column types and decimal mark of the first lines, which later blocks are expected to have."""

    separator: str
    types: tuple[PlainType, ...]
    decimal: Mark = "."

    @classmethod
    def of(cls, head: list[Row], separator: str, compact: bool) -> Plan:
        recent = [row for row in head[len(head) // 2 :] if row][-40:]
        width = Counter(map(len, recent)).most_common(1)[0][0] if recent else 1
        if not compact or not recent:
            return cls(separator, (pl.String,) * width)
        columns = list(zip(*(row for row in recent if len(row) == width), strict=True))
        marks: tuple[Mark, ...] = (".", ",") if separator != "," else (".",)
        plans = [cls(separator, tuple(_plain_type(cells, mark) for cells in columns), mark) for mark in marks]
        return min(plans, key=lambda plan: plan.types.count(pl.String))

    def split(self, block: bytes) -> Grid | None:
        """None if the block has a ragged line, or irregular quotes or line ends."""
        if self._is_irregular(block):
            return None
        stray_points = self.decimal == "," and b"." in block
        # Only whole numbers can be codes: among decimals, 007 is 7.
        codes = pl.Int64 in self.types and _has_padded_number(block, self.separator)
        if set(self.types) != {pl.String} and not stray_points and not codes:
            frame = self._frame(block, self.types)
            if frame is not None and (grid := self._if_exact(frame)):
                return grid
        frame = self._frame(block, (pl.String,) * len(self.types))
        return None if frame is None else list(map(self._compacted, frame, self.types))

    def texts(self, block: bytes) -> list[Texts] | None:
        """As `split`, but with each cell as it stands."""
        frame = None if self._is_irregular(block) else self._frame(block, (pl.String,) * len(self.types))
        return None if frame is None else frame.get_columns()

    def holds_for(self, index: int, column: Column) -> bool:
        """Whether the finished column is what its plain cells were taken for."""
        if index >= len(self.types) or self.types[index] is pl.String:
            return True
        same_mark = not column.doubt and (column.convention.decimal or self.decimal) == self.decimal
        return column.kind == "number" and (same_mark or self.types[index] is pl.Int64)

    def _is_irregular(self, block: bytes) -> bool:
        if not self.separator or not self.separator.isascii() or _has_lone_return(block):
            return True
        return block.startswith(_COMPRESSED) or (b'"' in block and f'{self.separator} "'.encode() in block)

    def _frame(self, block: bytes, types: tuple[PlainType, ...]) -> pl.DataFrame | None:
        schema = {str(index): kind for index, kind in enumerate(types)}
        comma = self.decimal == ","
        try:
            return pl.read_csv(block, has_header=False, separator=self.separator, schema=schema, decimal_comma=comma)
        except pl.exceptions.PolarsError:
            return None

    def _if_exact(self, frame: pl.DataFrame) -> Grid | None:
        grid = []
        for cells, kind in zip(frame, self.types, strict=True):
            if kind is pl.String:
                grid.append(RawColumn.of(cells))
                continue
            values = cells.to_numpy()
            if not -(2**53) < values.min() <= values.max() < 2**53:
                exact = np.count_nonzero(np.abs(values) < 2**53)
                if exact + cells.null_count() < len(values):
                    return None
            grid.append(RawColumn.numeric(values))
        return grid

    def _compacted(self, texts: Texts, kind: PlainType) -> RawColumn:
        """Whatever a value would not give back stays text: a typo, 007, twenty digits."""
        if kind is pl.String:
            return RawColumn.of(texts)
        digits = texts.str.replace_many([".", ","], ["?", "."]) if self.decimal == "," else texts
        values = digits.cast(kind, strict=False).to_numpy().astype(np.float64, copy=False)
        odd = ~(np.abs(values) < 2**53)
        zeros = np.flatnonzero(matches(texts.str.starts_with("0")))
        odd[zeros] |= matches(texts.gather(zeros).str.contains("^0[0-9]"))
        rest = RawColumn.of(texts.filter(odd))
        return RawColumn(np.where(odd, np.nan, values), np.flatnonzero(odd)[rest.rows], rest.texts)


def _plain_type(cells: tuple[str, ...], mark: Mark) -> PlainType:
    plain = re.compile(rf"-?(0|[1-9][0-9]*)([{mark}][0-9]+)?([eE][+-]?[0-9]+)?")
    numbers = list(filter(plain.fullmatch, cells))
    if not numbers or not all(map(is_missing, set(cells) - set(numbers))):
        return pl.String
    # As a whole number, 1.000 fails and is looked at again; as a decimal it would silently be one.
    return pl.Int64 if "".join(numbers).replace("-", "").isdigit() else pl.Float64


def _has_lone_return(block: bytes) -> bool:
    if b"\r" not in block:
        return False
    data = np.frombuffer(block, np.uint8)
    return bool((data[np.flatnonzero(data[:-1] == ord("\r")) + 1] != ord("\n")).any())


def _has_padded_number(block: bytes, separator: str) -> bool:
    """Whether any field starts like 007. Stretches that fit the processor's cache make this ten times as fast."""
    data, mark = np.frombuffer(block, np.uint8), ord(separator)
    for start in range(0, len(data), 2**17):
        part = data[start : start + 2**17 + 2]
        found = (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)
        found &= (part[:-2] == mark) | (part[:-2] <= ord('"'))
        if found.any():
            places = start + np.flatnonzero(found)
            # The hour of a time stamp follows a space too.
            if ((data[places] != ord(" ")) | (data[places - 1] - ord("0") > 9)).any():
                return True
    return bool(re.match(b"0[0-9]", block))


class GrowingColumn:
    """A column that blocks are added to, so that the table is never in memory twice."""

    def __init__(self, expected: int) -> None:
        self._expected = expected
        self._values: Floats | None = None
        self._end = 0
        self._rows: list[Ints] = []
        self._texts: list[Texts] = []

    def add(self, start: int, part: RawColumn) -> None:
        if len(part.rows):
            self._rows.append(part.rows + start)
            self._texts.append(part.texts)
        if not part.is_all_text:
            self._reserve(start, start + len(part))[start : start + len(part)] = part.values
            self._end = start + len(part)

    def finish(self, length: int) -> RawColumn:
        values = np.broadcast_to(np.nan, length) if self._values is None else self._reserve(length, length)[:length]
        if not self._rows:
            return RawColumn.numeric(values)
        return RawColumn(values, np.concatenate(self._rows), pl.concat(self._texts))

    def _reserve(self, start: int, stop: int) -> Floats:
        """The values with room up to `stop`, and blank from the last block to `start`."""
        if self._values is None or stop > len(self._values):
            larger = np.empty(max(self._expected, stop + stop // 2))
            larger[: self._end] = np.nan if self._values is None else self._values[: self._end]
            self._values = larger
        self._values[self._end : start] = np.nan
        return self._values
