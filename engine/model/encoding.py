"""How columns become terms. It is learnt once from the rows that are fitted, then replayed on any others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column, Convention, Kind, plain_texts
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from engine.text.translation import _

MOST_TERMS = 2000
INTERCEPT = "intercept"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Input:
    """A feature as the model sees it."""

    column: int
    name: str
    kind: Kind
    log: bool = False
    levels: tuple[str, ...] = ()
    """A category's levels among the fitted rows, sorted."""
    origin: float = 0.0
    """What is subtracted, after any logarithm, before powers are taken."""

    @property
    def base_name(self) -> str:
        name = f"log({self.name})" if self.log else self.name
        if not self.origin:
            return name
        kind = "number" if self.log else self.kind
        return f"({name} {'−' if self.origin > 0 else '+'} {plain_texts(np.abs([self.origin]), kind, Convention())[0]})"

    def read(self, table: Table) -> Floats:
        """Each row's value in the user's units, or its level's index; NaN where the model cannot use the cell."""
        column = table.column(self.column)
        if self.kind == "text":
            codes, names = column.levels
            known = {name: index for index, name in enumerate(self.levels)}
            return np.array([*(known.get(name, np.nan) for name in names), np.nan])[codes]
        return np.where(column.values > 0, column.values, np.nan) if self.log else column.values


@dataclass(frozen=True)
class Factor:
    input: int
    power: int = 1
    level: int | None = None


@dataclass(frozen=True)
class Term:
    name: str
    factors: tuple[Factor, ...] = ()
    """What is multiplied to give the term: nothing for the intercept."""


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Input, ...]
    terms: tuple[Term, ...]

    @property
    def intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def labels(self) -> list[str]:
        """The terms' names for people."""
        return [term.name if term.factors else _("intercept") for term in self.terms]

    @cached_property
    def keys(self) -> list[tuple[object, ...]]:
        """What each term is, whatever its columns are called: a coefficient follows its key to another model."""

        def key(factor: Factor) -> tuple[object, ...]:
            source = self.inputs[factor.input]
            return (
                source.column,
                source.log,
                source.origin,
                factor.power if factor.level is None else source.levels[factor.level],
            )

        return [tuple(map(key, term.factors)) for term in self.terms]

    @property
    def references(self) -> dict[str, str]:
        """For each category that has one, the level with no term of its own."""
        own = {(factor.input, factor.level) for term in self.terms if len(term.factors) == 1 for factor in term.factors}
        levels = (
            (index, source, k, name) for index, source in enumerate(self.inputs) for k, name in enumerate(source.levels)
        )
        return {source.name: name for index, source, k, name in levels if (index, k) not in own}

    def columns_of(self, terms: Sequence[int]) -> tuple[str, ...]:
        names = (self.inputs[factor.input].name for term in terms for factor in self.terms[term].factors)
        return tuple(dict.fromkeys(names))

    def bases(self, inputs: Sequence[Floats]) -> list[Floats]:
        """What the powers are powers of."""
        with np.errstate(divide="ignore", invalid="ignore"):
            logged = [np.log(x) if source.log else x for source, x in zip(self.inputs, inputs, strict=True)]
        return [x - source.origin if source.origin else x for source, x in zip(self.inputs, logged, strict=True)]

    def multiplicands(self, inputs: Sequence[Floats]) -> Iterator[list[Floats]]:
        """For each term, the arrays whose product it is, given one array for each of `self.inputs`."""
        bases = self.bases(inputs)
        for term in self.terms:
            parts: list[Floats] = []
            for factor in term.factors:
                x = bases[factor.input]
                # Adding 0·x keeps an unknown level unknown.
                parts += [x] * factor.power if factor.level is None else [(x == factor.level) + 0 * x]
            yield parts

    def values(self, inputs: Sequence[Floats]) -> Iterator[Floats | float]:
        return (reduce(np.multiply, parts) if parts else 1.0 for parts in self.multiplicands(inputs))

    def matrix(self, inputs: Sequence[Floats], length: int) -> Floats:
        """The design matrix, transposed: a row for each term."""
        matrix = np.empty((len(self.terms), length))
        for index, values in enumerate(self.values(inputs)):
            matrix[index] = values
        return matrix

    def predict(self, coefficients: Floats, inputs: Sequence[Floats], length: int) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return coefficients @ self.matrix(inputs, length)


def learn_encoding(table: Table, spec: ModelSpec, used: Flags) -> Encoding:
    inputs = tuple(_input(table.column(feature.column), feature, used, spec.intercept) for feature in spec.features)
    terms = [Term(INTERCEPT)] if spec.intercept else []
    plain: list[list[Term]] = []
    spans_constant = spec.intercept
    for index, (source, feature) in enumerate(zip(inputs, spec.features, strict=True)):
        if source.kind == "text":
            levels = [Term(f"{source.name}[{name}]", (Factor(index, level=k),)) for k, name in enumerate(source.levels)]
            reference = source.levels.index(feature.reference) if feature.reference in source.levels else 0
            plain.append(levels[:reference] + levels[reference + 1 :])
            terms += plain[-1] if spans_constant else levels
            spans_constant = True
        else:
            name = source.base_name
            plain.append([Term(name, (Factor(index),))])
            powers = range(2, feature.degree + 1)
            terms += plain[-1] + [Term(name + str(k).translate(_SUPERSCRIPTS), (Factor(index, k),)) for k in powers]
    sizes = [len(group) for group in plain]
    count = len(terms) + spec.interactions * (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2
    if count > MOST_TERMS:
        message = _("This model has {count:,} terms; the limit is {limit:,}. Use fewer features, powers or products.")
        raise Refusal("too_many_terms", message.format(count=count, limit=MOST_TERMS))
    if not terms:
        raise Refusal("no_terms", _("The model is empty. Choose a feature, or allow an intercept."))
    if spec.interactions:
        pairs = (pair for groups in combinations(plain, 2) for pair in product(*groups))
        terms += [Term(f"{a.name}×{b.name}", a.factors + b.factors) for a, b in pairs]
    return Encoding(inputs, tuple(terms))


def _origin(values: Floats, degree: int) -> float:
    """0 or, where plain powers would cancel away ten of a double's digits, as those of dates do, a round middle."""
    with np.errstate(all="ignore"):
        mean, spread = values.mean(), values.std()
        cancels = 0 < spread < np.inf and (abs(mean) / spread) ** degree > 1e10
    return round(float(mean), -int(np.floor(np.log10(spread)))) if cancels else 0.0


def _input(column: Column, feature: Feature, used: Flags, intercept: bool) -> Input:
    if column.kind != "text":
        origin = 0.0
        if feature.degree > 1 and intercept:  # Without an intercept, moving the origin would change the model.
            origin = _origin(np.log(column.values[used]) if feature.log else column.values[used], feature.degree)
        return Input(column.id, column.name, column.kind, feature.log, origin=origin)
    codes, names = column.levels
    counts = np.bincount(codes[used], minlength=len(names))
    levels = tuple(names[index] for index in np.flatnonzero(counts))
    if len(levels) > max(2, 0.7 * counts.sum()):
        message = _(
            "“{name}” has {levels:,} different texts in {rows:,} rows. As a category it would give nearly every row "
            "a coefficient of its own and predict nothing. Leave it out or, if these are months, write them "
            "with their year, such as 2024-04."
        )
        raise Refusal(
            "too_many_levels", message.format(name=column.name, levels=len(levels), rows=counts.sum()), (column.name,)
        )
    return Input(column.id, column.name, "text", levels=levels)
