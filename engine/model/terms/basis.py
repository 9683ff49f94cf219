"""What every kind of term provides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from engine.arrays import Flags, Floats
from engine.data.column import Column, Kind
from engine.data.table import Table


class Notation(Protocol):
    """How Excel, NumPy or Octave writes the operations that terms are made of."""

    def log(self, x: str) -> str: ...

    def minus(self, x: str, number: float) -> str:
        """In parentheses."""

    def power(self, x: str, exponent: int) -> str: ...

    def is_level(self, x: str, index: int, level: str) -> str:
        """1 or 0. A script's data holds the level's index, and a spreadsheet's its text."""


@dataclass(frozen=True)
class Basis(ABC):
    """The functions of one column that a model can use. They are numbered from 0, and a `part` is such a number."""

    column: int
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    """If the column is read as a category, its levels among the fitted rows, in order."""

    options: ClassVar[frozenset[str]]
    """The fields of `Feature` that apply to this kind."""
    sums_to_one: ClassVar[bool] = False
    """Whether all the functions together can stand in for an intercept."""
    plain_part: ClassVar[int | None] = None
    """The function that is the scaled value itself, if there is one."""

    # Learning

    def usable(self, column: Column) -> Flags:
        """The rows whose cell can be fitted."""
        return column.present

    @abstractmethod
    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        """With whatever depends on the fitted rows, such as levels or an origin."""

    @abstractmethod
    def parts(self, has_constant: bool) -> Sequence[int]:
        """The functions that become terms, given whether the terms before them can already make a constant."""

    @property
    @abstractmethod
    def product_parts(self) -> Sequence[int]:
        """The functions that enter products with other features."""

    # Values

    @abstractmethod
    def read(self, table: Table) -> Floats:
        """Each row's value in the user's units, or its level's index; NaN where the model cannot use the cell."""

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

    @abstractmethod
    def spell(self, part: int, variable: str, notation: Notation) -> str:
        """The function in a formula or script, where `variable` holds the column."""

    @property
    def title(self) -> str:
        """All the functions in short, for a model's name."""
        return self.name

    @property
    def note(self) -> str:
        """What the names leave unsaid, if anything."""
        return ""

    @property
    def requirement(self) -> str:
        """Why a cell that is filled may yet not be usable, if it may."""
        return ""
