"""How columns become terms. It is learnt once from the rows that are fitted, then applied to any others."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.model.terms import basis_for
from engine.model.terms.basis import Basis, Notation
from engine.model.terms.category import BlankMark
from engine.model.terms.layout import Part, Term, inputs_for, lay_out
from engine.model.terms.number import Number
from engine.model.terms.sparse_rows import Indicators, SparseRows
from engine.text.translation import _


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Basis, ...]
    """One for each way of reading a column, the features' first; then the marks of blanks, and the exposure."""
    terms: tuple[Term, ...]
    parts: tuple[Part, ...]
    """The features and products, in the order of their terms."""
    exposure: int | None = None
    """The input that has no term, and whose logarithm is added to the linear predictor."""

    @property
    def intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def labels(self) -> list[str]:
        """The terms' names for people."""
        factors = ([self.inputs[f.input].label_of(f.part) for f in term.factors] for term in self.terms)
        return ["×".join(labels) if labels else _("intercept") for labels in factors]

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
    def feature_terms(self) -> list[int]:
        """All but the intercept and the terms of time."""
        return [k for k, term in enumerate(self.terms) if not all(self.inputs[f.input].of_time for f in term.factors)]

    @property
    def references(self) -> dict[str, str]:
        """For each category that has one, the level with no term of its own."""
        own = {(factor.input, factor.part) for term in self.terms if len(term.factors) == 1 for factor in term.factors}
        alone = {part.inputs[0] for part in self.parts if len(part.inputs) == 1}
        own |= {(f.input, f.part) for term in self.terms for f in term.factors if f.input not in alone}
        categories = ((index, source) for index, source in enumerate(self.inputs) if not isinstance(source, BlankMark))
        levels = ((index, source, k, name) for index, source in categories for k, name in enumerate(source.levels))
        return {source.name: name for index, source, k, name in levels if (index, k) not in own}

    def mark_of(self, index: int) -> int | None:
        """The input that marks this one's blanks, if any; for a mark, itself."""
        own = self.inputs[index].features
        return next((k for k in self._marks if self.inputs[k].features == own), None)

    @cached_property
    def _marks(self) -> list[int]:
        return [index for index, basis in enumerate(self.inputs) if isinstance(basis, BlankMark)]

    @cached_property
    def terms_with(self) -> list[list[int]]:
        """For each input, the terms that it is a factor of."""
        places: list[list[int]] = [[] for _input in self.inputs]
        for place, term in enumerate(self.terms):
            for index in {factor.input for factor in term.factors}:
                places[index].append(place)
        return places

    def columns_of(self, terms: Sequence[int]) -> tuple[str, ...]:
        names = (self.inputs[factor.input].column_name for term in terms for factor in self.terms[term].factors)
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

    @cached_property
    def indicators(self) -> list[Indicators]:
        """Of the categories with many levels."""
        return list(Indicators.among(self.inputs, self.terms))

    @cached_property
    def dense_places(self) -> Ints:
        """The other terms."""
        return np.delete(np.arange(len(self.terms)), [term for kind in self.indicators for term in kind.terms])

    @property
    def dense(self) -> Encoding:
        """With only those terms, for their values. Caching `self` would make a cycle, which is slow to collect."""
        return self._without_indicators if self.indicators else self

    @cached_property
    def _without_indicators(self) -> Encoding:
        return replace(self, terms=tuple(self.terms[k] for k in self.dense_places))

    def sparse_rows(self, inputs: Sequence[Floats], length: int) -> SparseRows:
        """The same as `matrix`, at a cost that does not grow with a category's levels."""
        categories = [(kind, kind.codes(inputs)) for kind in self.indicators]
        return SparseRows(len(self.terms), self.dense_places, self.dense.matrix(inputs, length), categories)

    def offset(self, inputs: Sequence[Floats]) -> Floats | float:
        return 0.0 if self.exposure is None else self.inputs[self.exposure].scaled(inputs[self.exposure])

    def predict(self, coefficients: Floats, inputs: Sequence[Floats], length: int) -> Floats:
        """The linear predictor η."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.sparse_rows(inputs, length).combined(coefficients) + self.offset(inputs)


def learn_encoding(table: Table, spec: ModelSpec, used: Flags, bases: Sequence[Basis] | None = None) -> Encoding:
    bases = inputs_for(table, spec) if bases is None else bases
    inputs = [basis.learn(table.column(basis.column), used, spec.intercept) for basis in bases]
    filled = [basis for basis in inputs if isinstance(basis, Number) and basis.had_blanks]
    inputs += [BlankMark(b.column, b.column_name, b.kind, b.features, fill=True, earlier=b.earlier) for b in filled]
    terms, parts = lay_out(inputs, spec)
    if spec.exposure is None:
        return Encoding(tuple(inputs), terms, parts)
    exposure = basis_for(table, Feature(spec.exposure, log=True)).learn(table.column(spec.exposure), used, False)
    return Encoding((*inputs, exposure), terms, parts, len(inputs))
