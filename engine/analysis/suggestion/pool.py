"""The features and products that a stage of the search chooses among, with the sums of squares of their terms."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property, lru_cache, reduce

import numpy as np

from engine.analysis.suggestion.forms import Forms, Part, slot_of
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.arrays import Floats, Ints
from engine.model.spec import Feature, Product, factors_of
from engine.progress import checkpoint


class Pool:
    """Parts are known by their places in `parts`, and the place after the last stands for none.

    Parts of the same columns share a slot, and a model has at most one part from each slot.
    """

    def __init__(self, sample: SearchedRows, forms: Forms, parts: Iterable[Part]) -> None:
        self.sample = sample
        given = dict.fromkeys(parts)
        self.parts = [*given | dict.fromkeys(factor for part in given for factor in factors_of(part))]
        self.place = {part: place for place, part in enumerate(self.parts)}
        self.none = len(self.parts)
        blocks = [forms.terms(part) for part in self.parts]
        self.matrix = np.vstack([np.ones(len(sample.rows)), *blocks])
        """A row for the intercept, and one for each term."""
        self.sizes = np.array([*map(len, blocks), 0])
        self.starts = np.cumsum([1, *self.sizes[:-1]])
        slots: dict[object, int] = {}
        self.slots = np.array([slots.setdefault(slot_of(part), len(slots)) for part in self.parts], int)
        self.is_product = np.array([isinstance(part, Product) for part in self.parts], bool)
        pairs = [[self.place[factor] for factor in (factors_of(part) * 2)[:2]] for part in self.parts]
        self.factors = np.array(pairs, int).reshape(-1, 2)
        """Of each product; a feature has itself twice."""
        lines = (self.place.get(line_of(p), k) if isinstance(p, Feature) else k for k, p in enumerate(self.parts))
        self.lines = np.array([*lines, self.none])
        """The straight part of each spline; any other part has itself."""

    def terms_of(self, parts: Iterable[int]) -> Ints:
        """With the intercept."""
        ranges = (range(self.starts[part], self.starts[part] + self.sizes[part]) for part in parts)
        return np.array([0, *(term for terms in ranges for term in terms)])

    def gram(self, folds: Collection[int]) -> Floats:
        """XᵀWX of the rows in these folds."""
        others = [gram for fold, gram in enumerate(self._grams) if fold not in folds]
        return reduce(np.subtract, others, self._total)

    @cached_property
    def _total(self) -> Floats:
        return reduce(np.add, self._grams)

    @cached_property
    def _grams(self) -> list[Floats]:
        grams = []
        for rows in self.sample.slices:
            checkpoint()
            block = self.matrix[:, rows]
            block = block if self.sample.spec.weights is None else block * np.sqrt(self.sample.weights[rows])
            grams.append(block @ block.T)
        return grams


@lru_cache(4096)
def line_of(feature: Feature) -> Feature:
    return replace(feature, spline=0) if feature.spline else feature
