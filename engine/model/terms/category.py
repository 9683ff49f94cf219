"""A column of any kind, as an indicator (dummy variable) for each level; and the indicator of a filled number."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column
from engine.data.table import Table
from engine.model.spec import Feature
from engine.model.terms.basis import Basis, Level, NoneOf, Notation, blanks
from engine.model.terms.levels import coded, level_names
from engine.problems import Refusal
from engine.text.translation import N_, _

BLANK, GIVEN, OTHER = N_("(blank)"), N_("(given)"), N_("(other)")


@dataclass(frozen=True)
class Category(Basis):
    """Part k is the indicator of level k. A new row that is read as `len(levels)` takes the average of the levels."""

    contents: tuple[Level, ...] = ()
    """What the cells of each level hold."""
    shares: tuple[float, ...] = ()
    """Of the fitted rows, in each level."""

    options: ClassVar[frozenset[str]] = frozenset({"reference"})
    sums_to_one = True

    @property
    def pool(self) -> int:
        return max(feature.pool for feature in self.features)

    @cached_property
    def level_labels(self) -> tuple[str, ...]:
        """The blank and the pooled level come last."""
        labels = [
            name for name, content in zip(self.levels, self.contents, strict=True) if isinstance(content, str | float)
        ]
        for content in self.contents[len(labels) :]:
            labels.append(_distinct(_(BLANK if content is None else OTHER), labels))
        return tuple(labels)

    def predictable(self, column: Column) -> Flags:
        return self.lagged(column.present | blanks(column), False) if self.pool else self.usable(column)

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        codes, contents = self._coded(column)
        counts = np.bincount(codes[used], minlength=len(contents))
        kept = np.flatnonzero(counts >= max(self.pool, 1))
        if len(kept) > max(2, 0.7 * counts.sum()) and not self.of_time:
            raise self._too_many(len(kept), counts.sum())
        own, sizes = [contents[index] for index in kept], counts[kept].tolist()
        names = self._level_names([each for each in own if each is not None])
        names += [_distinct(BLANK, names)] * (None in own)
        if pooled := counts.sum() - sum(sizes):
            own, names, sizes = [*own, NoneOf(tuple(own))], [*names, _distinct(OTHER, names)], [*sizes, pooled]
        return replace(self, levels=tuple(names), contents=tuple(own), shares=tuple((sizes / counts.sum()).tolist()))

    def _too_many(self, levels: int, rows: int) -> Refusal:
        texts = _(
            "“{name}” has {levels:,} different texts in {rows:,} rows. As a category it would give nearly every "
            "row a coefficient of its own and predict nothing. Leave it out or, if these are months, write them "
            "with their year, such as 2024-04."
        )
        values = _(
            "“{name}” has {levels:,} different values in {rows:,} rows. As a category it would give nearly every "
            "row a coefficient of its own and predict nothing. Use it as a number, or as a spline."
        )
        message = (texts if self.kind == "text" else values).format(name=self.column_name, levels=levels, rows=rows)
        return Refusal("too_many_levels", message, (self.column_name,))

    def _coded(self, column: Column) -> tuple[Ints, list[Level]]:
        """Each row's place in a list of the cells' contents, which ends with the blank; −1 if it has none to read."""
        codes, contents = self._with_blank(column)
        return self.lagged(codes, -1), contents

    def _with_blank(self, column: Column) -> tuple[Ints, list[Level]]:
        codes, contents = self._cell_codes(column)
        if (self.fill or self.pool) and column.count < len(column):
            codes = np.where(blanks(column), len(contents), codes)
        return codes, [*contents, None]

    def _cell_codes(self, column: Column) -> tuple[Ints, Sequence[Level]]:
        return coded(column)

    def _level_names(self, contents: Sequence[Level]) -> list[str]:
        return level_names(self.kind, contents)

    def parts(self, feature: Feature, has_constant: bool) -> Sequence[int]:
        """The reference is the first level, unless a feature names one that the fitted rows have."""
        named = (self.levels.index(f.reference) for f in self.features if f.reference and f.reference in self.levels)
        reference = next(named, 0) if has_constant else None
        return [part for part in range(len(self.levels)) if part != reference]

    def read(self, table: Table) -> Floats:
        return self._places(*self._coded(table.column(self.column)))

    def _places(self, codes: Ints, contents: list[Level]) -> Floats:
        known = {content: index for index, content in enumerate(self.contents)}
        other = len(self.levels) - isinstance(self.contents[-1], NoneOf)
        places = [known.get(each, other if self.pool or (self.fill and each is None) else np.nan) for each in contents]
        return np.array([*places, np.nan])[codes]

    def substituted(self, column: Column) -> Flags:
        if not (self.pool or self.fill):
            return super().substituted(column)
        (codes, contents), known = self._coded(column), set(self.contents)
        return np.array([*(each not in known and (self.pool or each is None) for each in contents), False], bool)[codes]

    @property
    def _averaged(self) -> bool:
        """Whether a new row can take the average."""
        return not isinstance(self.contents[-1], NoneOf) and bool(
            self.pool or (self.fill and None not in self.contents)
        )

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        indicator = (scaled == part) + 0 * scaled  # Adding 0·x keeps an unknown level NaN.
        if (self.pool or self.fill) and self._averaged:
            indicator[scaled == len(self.levels)] = self.shares[part]
        return [indicator]

    def key(self, part: int) -> Hashable:
        return self.lag, self.contents[part]

    def name_of(self, part: int) -> str:
        return f"{self.name}[{self.levels[part]}]"

    def label_of(self, part: int) -> str:
        return f"{self.name}[{self.level_labels[part]}]"

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        return notation.is_level(variable, part, self.contents[part])

    def spell_average(self, part: int, variable: str, notation: Notation) -> tuple[float, str] | None:
        if not self._averaged:
            return None
        level = NoneOf(self.contents) if self.pool else None
        return self.shares[part], notation.is_level(variable, len(self.levels), level)

    def title_of(self, feature: Feature) -> str:
        return self.name if self.kind == "text" else f"category({self.name})"

    @property
    def note(self) -> str:
        if not isinstance(self.contents[-1], NoneOf):
            return ""
        note = _("Levels of “{name}” with fewer than {count:,} rows are pooled as {other}.")
        return note.format(name=self.name, count=self.pool, other=self.level_labels[-1])


def _distinct(name: str, taken: list[str]) -> str:
    """A cell can hold such a text too, as those of a pivot table do."""
    return _distinct(f"({name})", taken) if name in taken else name


@dataclass(frozen=True)
class BlankMark(Basis):
    """Whether a number's cell was blank, and so was filled. It is a category of two levels, with one term."""

    levels: tuple[str, ...] = (GIVEN, BLANK)

    options = frozenset()

    @property
    def name(self) -> str:
        return f"blank({super().name})"

    @property
    def label(self) -> str:
        return _("blank({name})").format(name=super().name)

    @property
    def level_labels(self) -> tuple[str, ...]:
        return _(GIVEN), _(BLANK)

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        return self

    def parts(self, feature: Feature, has_constant: bool) -> Sequence[int]:
        return [1]

    def read(self, table: Table) -> Floats:
        return self.lagged(blanks(table.column(self.column)), False).astype(float)

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        return [scaled if part else 1 - scaled]

    def key(self, part: int) -> Hashable:
        return self.lag, BLANK

    def name_of(self, part: int) -> str:
        return self.name

    def label_of(self, part: int) -> str:
        return self.label

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        return notation.is_level(variable, part, None)
