"""A number or date, or its logarithm, and the powers of that."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column, Convention, plain_texts
from engine.data.table import Table
from engine.model.terms.basis import Basis, Notation
from engine.text.translation import _

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Powers(Basis):
    """Part k is the power k + 1."""

    degree: int = 1
    log: bool = False
    origin: float = 0.0
    """What is subtracted, after any logarithm, before powers are taken."""

    options = frozenset({"degree", "log"})
    plain_part = 0

    def usable(self, column: Column) -> Flags:
        return column.values > 0 if self.log else column.present

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        if self.degree == 1 or not intercept:  # Without an intercept, moving the origin would change the model.
            return self
        return replace(self, origin=_origin(self.scaled(column.values[used]), self.degree))

    def parts(self, has_constant: bool) -> Sequence[int]:
        return range(self.degree)

    @property
    def product_parts(self) -> Sequence[int]:
        return [0]

    def read(self, table: Table) -> Floats:
        column = table.column(self.column)
        return np.where(self.usable(column), column.values, np.nan) if self.log else column.values

    def scaled(self, values: Floats) -> Floats:
        if self.log:
            with np.errstate(divide="ignore", invalid="ignore"):
                values = np.log(values)
        return values - self.origin if self.origin else values

    def unscaled(self, scaled: Floats) -> Floats:
        return np.exp(scaled + self.origin) if self.log else scaled + self.origin

    @property
    def linear_scale(self) -> bool:
        return not self.log

    @property
    def positive_only(self) -> bool:
        return self.log

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        return [scaled] * (part + 1)

    def exponent(self, part: int) -> int:
        return part + 1

    def key(self, part: int) -> Hashable:
        return self.log, self.origin, part

    def name_of(self, part: int) -> str:
        name = self._logged_name
        if self.origin:
            size = plain_texts(np.abs([self.origin]), "number" if self.log else self.kind, Convention())[0]
            name = f"({name} {'−' if self.origin > 0 else '+'} {size})"
        return name + str(part + 1).translate(_SUPERSCRIPTS) if part else name

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        base = notation.log(variable) if self.log else variable
        base = notation.minus(base, self.origin) if self.origin else base
        return notation.power(base, part + 1) if part else base

    @property
    def title(self) -> str:
        return self._logged_name + (f"^1…{self.degree}" if self.degree > 1 else "")

    @property
    def note(self) -> str:
        if self.origin:
            note = _("Powers of “{name}” are taken about a middle value, as plain ones would cancel.")
        elif self.kind == "date":
            note = _("“{name}” counts in days from 1899-12-30, as in Excel.")
        else:
            return ""
        return note.format(name=self.name)

    @property
    def requirement(self) -> str:
        return _("A logarithm needs a value above zero.") if self.log else ""

    @property
    def _logged_name(self) -> str:
        return f"log({self.name})" if self.log else self.name


def _origin(values: Floats, degree: int) -> float:
    """The rounded mean where plain powers would lose ten digits to cancellation, as those of dates do; otherwise 0."""
    with np.errstate(all="ignore"):
        mean, spread = values.mean(), values.std()
        cancels = 0 < spread < np.inf and (abs(mean) / spread) ** degree > 1e10
    return round(float(mean), -int(np.floor(np.log10(spread)))) if cancels else 0.0
