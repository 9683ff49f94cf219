"""Rows of a design in which a category of many levels is each row's level, never columns of 0s and 1s."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.terms.basis import Basis
from engine.model.terms.category import Category
from engine.model.terms.layout import Term

_MANY_LEVELS = 8
"""With fewer, multiplying out the columns is as quick."""


@dataclass(frozen=True, eq=False)
class Indicators:
    """The terms that are a category's levels."""

    input: int
    shares: Floats
    """Of the fitted rows, for every level."""
    terms: Ints
    levels: Ints
    """The level of each of those terms."""

    @classmethod
    def among(cls, inputs: Sequence[Basis], terms: Sequence[Term]) -> Iterator[Indicators]:
        found: dict[int, list[tuple[int, int]]] = {}
        for place, term in enumerate(terms):
            if len(term.factors) == 1:
                found.setdefault(term.factors[0].input, []).append((place, term.factors[0].part))
        for index, pairs in found.items():
            if isinstance(basis := inputs[index], Category) and len(pairs) >= _MANY_LEVELS:
                yield cls(index, np.array(basis.shares), *np.array(pairs).T)

    def codes(self, inputs: Sequence[Floats]) -> Ints:
        """Each row's level. The two codes after the levels' stand for their average, and for an unknown one."""
        return np.fmin(inputs[self.input], len(self.shares) + 1).astype(np.int64)

    def by_code(self, coefficients: Floats) -> Floats:
        """What these terms add up to, for each code."""
        table = np.zeros((*coefficients.shape[:-1], len(self.shares) + 2))
        table[..., self.levels] = coefficients[..., self.terms]
        table[..., -2], table[..., -1] = table[..., :-2] @ self.shares, np.nan
        return table

    def sums(self, codes: Ints, values: Floats | None) -> Floats:
        return np.bincount(codes, values, len(self.shares))[self.levels].astype(float)

    def add_by_group(self, total: Floats, codes: Ints, groups: Ints, values: Floats | None) -> None:
        """To `total`, which has a row for each term of the design and a column for each group."""
        places = self._places[codes]
        own = places >= 0
        np.add.at(total.reshape(-1), places[own] * total.shape[1] + groups[own], 1.0 if values is None else values[own])

    def add_counts(self, total: Floats, codes: Ints, others: Ints, values: Floats | None) -> None:
        """The same, where the groups are the `places` of a category."""
        own = others >= 0
        self.add_by_group(total, codes[own], others[own], None if values is None else values[own])

    def places(self, codes: Ints) -> Ints:
        """Each fitted row's term; −1 for the reference level."""
        return self._places[codes]

    @cached_property
    def _places(self) -> Ints:
        places = np.full(len(self.shares), -1)
        places[self.levels] = self.terms
        return places


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A matrix X with a row for each term and a column for each row of the table, as `Encoding.matrix` has it.

    All but `combined` need rows that were fitted.
    """

    size: int
    places: Ints
    dense: Floats
    """The rows of X at `places`."""
    categories: Sequence[tuple[Indicators, Ints]]
    """The others, each with its codes."""
    height: Floats | None = None
    """What stands in place of an indicator's 1."""

    def times(self, factors: Floats) -> SparseRows:
        """Each column times its factor. The values are changed in place."""
        np.multiply(self.dense, factors, out=self.dense)
        return replace(self, height=factors if self.height is None else factors * self.height)

    def combined(self, coefficients: Floats) -> Floats:
        """coefficients · X"""
        if not self.categories:
            return coefficients @ self.dense
        levels = sum(kind.by_code(coefficients).take(codes, axis=-1) for kind, codes in self.categories)
        return coefficients[..., self.places] @ self.dense + (levels if self.height is None else levels * self.height)

    def sums(self, values: Floats) -> Floats:
        """values · Xᵀ, for one row of values or several."""
        sums = np.empty((*values.shape[:-1], self.size))
        sums[..., self.places] = values @ self.dense.T
        for kind, codes in self.categories:
            for total, row in zip(np.atleast_2d(sums), np.atleast_2d(values), strict=True):
                total[kind.terms] = kind.sums(codes, row if self.height is None else row * self.height)
        return sums

    def add_gram(self, gram: Floats) -> None:
        """X·Xᵀ: counts within a category, tables of counts between two, and sums by level beside the other terms."""
        if not self.categories:
            gram += self.dense @ self.dense.T
            return
        gram[self.places] += (sums := self.sums(self.dense))
        squares = None if self.height is None else self.height**2
        for kind, codes in self.categories:
            gram[kind.terms[:, None], self.places] += sums[:, kind.terms].T
            gram[kind.terms, kind.terms] += kind.sums(codes, squares)
        for pair in combinations(self.categories, 2):
            for (kind, codes), (other, others) in (pair, pair[::-1]):
                kind.add_counts(gram, codes, other.places(others), squares)

    def part(self, rows: slice) -> SparseRows:
        """Some of the table's rows, which are X's columns."""
        categories = [(kind, codes[rows]) for kind, codes in self.categories]
        height = None if self.height is None else self.height[rows]
        return SparseRows(self.size, self.places, self.dense[:, rows], categories, height)

    def add_products(self, total: Floats, other: SparseRows) -> None:
        """X·Yᵀ, where Y has the same terms for as many other rows."""
        if not self.categories:
            total += self.dense @ other.dense.T
            return
        total[self.places] += other.sums(self.dense)
        sums = self.sums(other.dense)
        heights = None if self.height is None or other.height is None else self.height * other.height
        for kind, codes in self.categories:
            total[kind.terms[:, None], self.places] += sums[:, kind.terms].T
            for other_kind, others in other.categories:
                kind.add_counts(total, codes, other_kind.places(others), heights)

    def add_by_group(self, total: Floats, groups: Ints) -> None:
        """Each column of X to its group's column of `total`."""
        for place, values in zip(self.places, self.dense, strict=True):
            np.add.at(total[place], groups, values)
        for kind, codes in self.categories:
            kind.add_by_group(total, codes, groups, self.height)


class Transform:
    """Sums of squares of A·x, for the columns x of `SparseRows`, without forming A·x where there are many levels.

    With Q an orthonormal basis of A's columns for the dense terms, A·x is Q·(Qᵀ·A·x) plus a part outside Q's span,
    which depends on the levels alone. Whatever cancels does so in Qᵀ·A·x, before anything is squared.
    """

    def __init__(self, matrix: Floats, places: Ints) -> None:
        self._inside, self._outside, self._rest = matrix, np.empty((0, 0)), np.eye(len(matrix))
        if len(places) < matrix.shape[1]:
            basis = np.linalg.qr(matrix[:, places])[0]
            basis = np.pad(basis, ((0, 0), (0, len(places) - basis.shape[1])))
            self._inside = basis.T @ matrix
            self._rest = matrix - basis @ self._inside
            self._outside = np.pad(self._rest.T @ self._rest, (0, 1))  # The zeros at −1 are the reference level's.
            self._rest[:, places] = basis

    @property
    def size(self) -> int:
        """Of rows that are `projected`."""
        return int(self._rest.shape[1])

    def projected(self, rows: SparseRows) -> SparseRows:
        """With Qᵀ·A·x for the dense terms; with no categories, that is A·x."""
        return replace(rows, dense=rows.combined(self._inside))

    def squared_lengths(self, projected: SparseRows) -> Floats:
        lengths = np.einsum("ij,ij->j", projected.dense, projected.dense)
        places = [kind.places(codes) for kind, codes in projected.categories]
        for a, b in product(places, places):
            lengths += self._outside[a, b] * (1 if projected.height is None else projected.height**2)
        return np.asarray(lengths)

    def gram(self, blocks: Iterable[SparseRows]) -> Floats:
        """Σ (A·x)·(A·x)ᵀ over rows that are `projected`."""
        total = np.zeros((self.size, self.size))
        for rows in blocks:
            rows.add_gram(total)
        return self.restored(total)

    def restored(self, total: Floats) -> Floats:
        """From sums of products of rows that are `projected`, those of A·x."""
        return self._rest @ total @ self._rest.T if self._outside.size else total
