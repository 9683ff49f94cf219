"""A column of text, as an indicator (dummy variable) for each level."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column
from engine.data.table import Table
from engine.model.terms.basis import Basis, Notation
from engine.problems import Refusal
from engine.text.translation import _


@dataclass(frozen=True)
class Category(Basis):
    """Part k is the indicator of level k."""

    reference: str | None = None
    """The level that gets no term where the model has a constant; the first, if no fitted row has this one."""

    options = frozenset({"reference"})
    sums_to_one = True

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        codes, names = column.levels
        counts = np.bincount(codes[used], minlength=len(names))
        levels = tuple(names[index] for index in np.flatnonzero(counts))
        if len(levels) > max(2, 0.7 * counts.sum()):
            message = _(
                "“{name}” has {levels:,} different texts in {rows:,} rows. As a category it would give nearly every "
                "row a coefficient of its own and predict nothing. Leave it out or, if these are months, write them "
                "with their year, such as 2024-04."
            ).format(name=self.name, levels=len(levels), rows=counts.sum())
            raise Refusal("too_many_levels", message, (self.name,))
        return replace(self, levels=levels)

    def parts(self, has_constant: bool) -> Sequence[int]:
        return self.product_parts if has_constant else range(len(self.levels))

    @property
    def product_parts(self) -> Sequence[int]:
        reference = self.reference if self.reference in self.levels else self.levels[0]
        return [part for part, level in enumerate(self.levels) if level != reference]

    def read(self, table: Table) -> Floats:
        codes, names = table.column(self.column).levels
        known = {name: index for index, name in enumerate(self.levels)}
        return np.array([*(known.get(name, np.nan) for name in names), np.nan])[codes]

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        return [(scaled == part) + 0 * scaled]  # Adding 0·x keeps an unknown level NaN.

    def key(self, part: int) -> Hashable:
        return self.levels[part]

    def name_of(self, part: int) -> str:
        return f"{self.name}[{self.levels[part]}]"

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        return notation.is_level(variable, part, self.levels[part])
