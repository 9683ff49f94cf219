"""One row of a file, by the kinds of cell that it holds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_missing, is_number
from engine.data.parse.raw import Row
from engine.data.read.text.delimited import REMARK

YEAR = re.compile(r"(19|20)[0-9]{2}(年度?)?")


@dataclass(frozen=True)
class Line:
    cells: Row

    @cached_property
    def filled(self) -> set[int]:
        return {index for index, cell in enumerate(self.cells) if cell}

    @cached_property
    def values(self) -> set[int]:
        return {index for index in self.filled if is_number(self.cells[index]) or is_date(self.cells[index])}

    @cached_property
    def words(self) -> set[int]:
        return {index for index in self.filled - self.values if not is_missing(self.cells[index])}

    @cached_property
    def is_remark(self) -> bool:
        """A comment, as against a row whose first cell is #1 or #N/A."""
        first = self.cells[0]
        labelled = self.values and not re.match(r"#+(\s|$)", first)
        return bool(REMARK.match(first)) and not is_missing(first) and not labelled
