"""What every kind of term provides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Kind
from engine.data.parse.cells import unreadable
from engine.data.table import Table
from engine.model.spec import Feature


@dataclass(frozen=True)
class NoneOf:
    levels: tuple["Level", ...]


Level = str | float | NoneOf | None
"""What a cell holds to have a level: a text, a number or date, anything but some levels, or nothing."""


class Notation(Protocol):
    """How Excel, NumPy or Octave writes the operations that terms are made of."""

    def log(self, x: str) -> str: ...

    def minus(self, x: str, number: float) -> str:
        """In parentheses."""

    def power(self, x: str, exponent: int) -> str: ...

    def clip(self, x: str, low: float, high: float) -> str:
        """One end may be infinite."""

    def weighted_sum(self, constant: float, terms: Sequence[tuple[float, str]]) -> str:
        """In parentheses."""

    def filled(self, x: str, number: float) -> str:
        """The number in place of a blank. A script's data is filled already, and a spreadsheet's is not."""

    def is_level(self, x: str, index: int, level: Level) -> str:
        """1 or 0. A script's data holds the level's index, and a spreadsheet's its text or number."""


@dataclass(frozen=True)
class Basis(ABC):
    """The functions of one reading of a column. They are numbered from 0, and a `part` is such a number."""

    column: int
    column_name: str
    kind: Kind
    features: tuple[Feature, ...]
    """Those of the model, and the factors of its products, that read the column in this way."""
    fill: bool = False
    """Whether blanks are filled."""
    levels: tuple[str, ...] = ()
    """If the column is read as a category, its levels among the fitted rows, in order."""
    earlier: Ints | None = field(default=None, compare=False, kw_only=True)
    """Where a lag counts periods and not rows: the row that each row reads, or −1 for none."""

    options: ClassVar[frozenset[str]]
    """The fields of `Feature` that apply to this kind."""
    sums_to_one: ClassVar[bool] = False
    """Whether all the functions together can stand in for an intercept."""
    of_time: ClassVar[bool] = False
    """Whether a model over time makes it for itself, as it does the trend."""

    @property
    def lag(self) -> int:
        return self.features[0].lag

    @property
    def name(self) -> str:
        """Of the value that is read."""
        return f"lag({self.column_name}, {self.lag})" if self.lag else self.column_name

    @property
    def label(self) -> str:
        """The name for people. Names and levels are the same in every language, and labels are not."""
        return self.name

    @property
    def level_labels(self) -> tuple[str, ...]:
        return self.levels

    @property
    def plain_part(self) -> int | None:
        """The function that is the scaled value itself in the fitted rows, if there is one."""
        return None

    @property
    def has_effect(self) -> bool:
        """Whether a step in it is told as an effect. The trend and the seasons have words of their own."""
        return not self.of_time

    def lagged(self, cells: NDArray[Any], lacking: float) -> NDArray[Any]:
        """From an entry for each cell of the column, one for each row that reads it."""
        if not self.lag:
            return cells
        if self.earlier is not None:
            return np.where(self.earlier < 0, lacking, cells[self.earlier]).astype(cells.dtype)
        rows = np.full_like(cells, lacking)
        rows[self.lag :] = cells[: -self.lag]
        return rows

    # Learning

    def usable(self, column: Column) -> Flags:
        """The rows that can be fitted."""
        cells = self._accepted(column)
        return self.lagged(cells | blanks(column) if self.fill else cells, False)

    def predictable(self, column: Column) -> Flags:
        return self.usable(column)

    def refused(self, column: Column) -> Flags:
        """The rows that read a value which is there, and yet fails the `requirement`."""
        return np.asarray(self.lagged(column.present, False) & ~self.usable(column))

    def _accepted(self, column: Column) -> Flags:
        return column.present

    @abstractmethod
    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        """With whatever depends on the fitted rows, such as levels or an origin."""

    @abstractmethod
    def parts(self, feature: Feature, has_constant: bool) -> Sequence[int]:
        """The functions that one of `features` stands for, given whether other terms can already make a constant."""

    def product_parts(self, feature: Feature) -> Sequence[int]:
        """Those that enter the products of all pairs of features."""
        return self.parts(feature, True)

    def variables(self, feature: Feature) -> frozenset[Hashable]:
        """What a formula would call the feature's variables. Two features overlap if they share one."""
        return frozenset([None])

    # Values

    @abstractmethod
    def read(self, table: Table) -> Floats:
        """Each row's value in the user's units, or its level's index; NaN where the model cannot use the cell."""

    def substituted(self, column: Column) -> Flags:
        """The rows for which `read` gives a substitute, as no fitted row is like them."""
        return np.zeros(len(column), bool)

    def scaled(self, values: Floats) -> Floats:
        """The step from the values read that all the functions share."""
        return values

    def unscaled(self, scaled: Floats) -> Floats:
        return scaled

    @property
    def linear_scale(self) -> bool:
        """Whether `scaled` is linear, and so takes a mean to the mean."""
        return True

    @property
    def positive_only(self) -> bool:
        return False

    @abstractmethod
    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        """The arrays whose product is the function. The exact fit multiplies them in double-double precision."""

    def exponent(self, part: int) -> int | None:
        """The power of the scaled value that the function is, if it is one. Only then can it be solved for."""
        return None

    @abstractmethod
    def key(self, part: int) -> Hashable:
        """Equal in two models just where this is the same function of the column, whatever the column is called."""

    # Text

    @abstractmethod
    def name_of(self, part: int) -> str: ...

    def label_of(self, part: int) -> str:
        return self.name_of(part)

    @abstractmethod
    def spell(self, part: int, variable: str, notation: Notation) -> str:
        """The function in a formula or script, where `variable` holds the cell that is read."""

    def spell_average(self, part: int, variable: str, notation: Notation) -> tuple[float, str] | None:
        """What a spreadsheet must add to that for new rows, if anything: a number, and 1 or 0 to multiply it by."""
        return None

    def title_of(self, feature: Feature) -> str:
        """All the feature's functions in short, for a model's name."""
        return self.name

    @property
    def title(self) -> str:
        return self.title_of(self.features[0])

    @property
    def note(self) -> str:
        """What the names leave unsaid, if anything."""
        return ""

    @property
    def requirement(self) -> str:
        """Why a cell that is filled may yet not be usable, if it may."""
        return ""


def blanks(column: Column) -> Flags:
    """The cells that are empty or say that the value is missing. One that cannot be read is not among them."""
    return ~column.present & ~unreadable(column)
