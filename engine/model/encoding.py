"""How columns become terms. It is learnt once from the rows that are fitted, then applied to any others."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.model.terms import basis_for
from engine.model.terms.basis import Basis, Notation
from engine.problems import Refusal
from engine.text.translation import _

MOST_TERMS = 2000
INTERCEPT = "intercept"


@dataclass(frozen=True)
class Factor:
    """One function of one of an encoding's inputs."""

    input: int
    part: int


@dataclass(frozen=True)
class Term:
    name: str
    factors: tuple[Factor, ...] = ()
    """What is multiplied to give the term: nothing for the intercept."""


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Basis, ...]
    """One for each feature, and the exposure."""
    terms: tuple[Term, ...]
    exposure: int | None = None
    """The input that has no term, and whose logarithm is added to the linear predictor."""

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
    def keys(self) -> list[Hashable]:
        """What each term is, whatever its columns are called: a coefficient follows its key to another model."""
        return [
            tuple((self.inputs[f.input].column, self.inputs[f.input].key(f.part)) for f in term.factors)
            for term in self.terms
        ]

    @cached_property
    def plain_terms(self) -> dict[int, int]:
        """For each input that has one, the term that is its scaled value: no power, product or level."""
        alone = ((place, term.factors[0]) for place, term in enumerate(self.terms) if len(term.factors) == 1)
        return {factor.input: place for place, factor in alone if factor.part == self.inputs[factor.input].plain_part}

    @property
    def references(self) -> dict[str, str]:
        """For each category that has one, the level with no term of its own."""
        own = {(factor.input, factor.part) for term in self.terms if len(term.factors) == 1 for factor in term.factors}
        levels = (
            (index, source, k, name) for index, source in enumerate(self.inputs) for k, name in enumerate(source.levels)
        )
        return {source.name: name for index, source, k, name in levels if (index, k) not in own}

    def columns_of(self, terms: Sequence[int]) -> tuple[str, ...]:
        names = (self.inputs[factor.input].name for term in terms for factor in self.terms[term].factors)
        return tuple(dict.fromkeys(names))

    def spell(self, term: Term, variables: Sequence[str], notation: Notation) -> list[str]:
        """The term's factors in a formula or script, given one variable for each of `self.inputs`."""
        return [self.inputs[f.input].spell(f.part, variables[f.input], notation) for f in term.factors]

    def multiplicands(self, inputs: Sequence[Floats]) -> Iterator[list[Floats]]:
        """For each term, the arrays whose product it is, given one array for each of `self.inputs`."""
        scaled = [basis.scaled(values) for basis, values in zip(self.inputs, inputs, strict=True)]
        for term in self.terms:
            arrays: list[Floats] = []
            for factor in term.factors:
                arrays += self.inputs[factor.input].multiplicands(factor.part, scaled[factor.input])
            yield arrays

    def values(self, inputs: Sequence[Floats]) -> Iterator[Floats | float]:
        return (reduce(np.multiply, parts) if parts else 1.0 for parts in self.multiplicands(inputs))

    def matrix(self, inputs: Sequence[Floats], length: int) -> Floats:
        """The design matrix, transposed: a row for each term."""
        matrix = np.empty((len(self.terms), length))
        for index, values in enumerate(self.values(inputs)):
            matrix[index] = values
        return matrix

    def offset(self, inputs: Sequence[Floats]) -> Floats | float:
        return 0.0 if self.exposure is None else self.inputs[self.exposure].scaled(inputs[self.exposure])

    def predict(self, coefficients: Floats, inputs: Sequence[Floats], length: int) -> Floats:
        """The linear predictor η."""
        with np.errstate(over="ignore", invalid="ignore"):
            return coefficients @ self.matrix(inputs, length) + self.offset(inputs)


def learn_encoding(table: Table, spec: ModelSpec, used: Flags) -> Encoding:
    inputs = tuple(
        basis_for(table, feature).learn(table.column(feature.column), used, spec.intercept) for feature in spec.features
    )

    def terms_of(index: int, parts: Sequence[int]) -> list[Term]:
        return [Term(inputs[index].name_of(part), (Factor(index, part),)) for part in parts]

    terms, has_constant = [Term(INTERCEPT)] if spec.intercept else [], spec.intercept
    for index, basis in enumerate(inputs):
        terms += terms_of(index, basis.parts(has_constant))
        has_constant = has_constant or basis.sums_to_one
    multiplied = [terms_of(index, basis.product_parts) for index, basis in enumerate(inputs) if spec.interactions]
    sizes = [len(group) for group in multiplied]
    count = len(terms) + (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2
    if count > MOST_TERMS:
        message = _("This model has {count:,} terms; the limit is {limit:,}. Use fewer features, powers or products.")
        raise Refusal("too_many_terms", message.format(count=count, limit=MOST_TERMS))
    if not terms:
        raise Refusal("no_terms", _("The model is empty. Choose a feature, or allow an intercept."))
    pairs = (pair for groups in combinations(multiplied, 2) for pair in product(*groups))
    terms += [Term(f"{a.name}×{b.name}", a.factors + b.factors) for a, b in pairs]
    if spec.exposure is None:
        return Encoding(inputs, tuple(terms))
    return Encoding((*inputs, basis_for(table, Feature(spec.exposure, log=True))), tuple(terms), len(inputs))
