"""Features that cannot be set, because the model's other features determine them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from math import floor, log10

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.data.computed_columns import dependency_order
from engine.data.formula.evaluate import evaluate
from engine.data.formula.syntax import inputs
from engine.model.terms.basis import NoneOf
from engine.model.terms.category import BlankMark, Category
from engine.model.terms.number import Number
from engine.model.terms.season import Season
from engine.scene.shown_rows import key_of


class DerivedFeatures:
    """Features are named by their index among the model's inputs."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, encoding, fit = analysis, analysis.design.encoding, analysis.fit
        numbers = {basis.name: index for index, basis in enumerate(encoding.inputs) if not basis.levels}
        self._formulas = {
            numbers[column.name]: (column.formula, [numbers[name] for name in inputs(column.formula)])
            for column in dependency_order(analysis.table)
            if column.name in numbers and inputs(column.formula) <= numbers.keys()
        }
        read_by_formulas = {index for _formula, read in self._formulas.values() for index in read}
        uses = np.bincount([f.input for term in encoding.terms for f in term.factors], minlength=1)
        self.combinations = {
            index: term
            for index, term in encoding.plain_terms.items()
            if uses[index] == 1
            and index not in self._formulas.keys() | read_by_formulas
            and any(encoding.terms[other].factors for other in fit.factorisation.dependencies.get(term, ()))
        }
        """Those whose only term is a linear combination of others in every fitted row, as a total is."""
        keys, exposure = [key_of(source) for source in encoding.inputs], encoding.exposure
        self._copies = {k: keys.index(keys[k]) for k in [exposure] if k is not None and keys[k] in keys[:k]}
        """An exposure that is also a feature, and that feature."""
        self._fillings = [
            (mark, index, number.mean)
            for mark, source in enumerate(encoding.inputs)
            for index, number in enumerate(encoding.inputs)
            if isinstance(source, BlankMark) and isinstance(number, Number) and number.features == source.features
        ]
        both = [
            (place, category, index)
            for place, category in enumerate(encoding.inputs)
            for index, number in enumerate(encoding.inputs)
            if isinstance(category, Category) and isinstance(number, Number) and number.name == category.name
        ]
        self.pooled = {index: (k, each) for k, each, index in both if isinstance(each.contents[-1], NoneOf)}
        """Numbers that are also a category with pooled levels, which follows them."""
        self._levelled = {index: (k, each) for k, each, index in both if index not in self.pooled}
        """Numbers that are also a category with a level for each value. They follow it."""
        self._seasons = {
            index: (season, date)
            for index, season in enumerate(encoding.inputs)
            if isinstance(season, Season)
            for date, number in enumerate(encoding.inputs)
            if isinstance(number, Number) and (number.column, number.lag) == (season.column, season.lag)
        }
        """Those of a date that is a feature itself."""
        self.followed = self.pooled.keys() | {date for _season, date in self._seasons.values()}
        """Numbers that a category follows, so that the forecast jumps as they move."""
        self.indices = (
            self._formulas.keys()
            | self._seasons.keys()
            | self._copies.keys()
            | self._levelled.keys()
            | {mark for mark, index, _mean in self._fillings if index in self._levelled}
            | {place for place, _category in self.pooled.values()}
            | {i for i, term in self.combinations.items() if term not in fit.free}
        )
        """A penalty gives a combination a coefficient of its own, and then it can be set."""

    def marks_of(self, index: int) -> list[int]:
        """The mark of a number's blanks, if it has one. A number that is given a value is not blank."""
        return [mark for mark, number, _mean in self._fillings if number == index]

    def fill_in(self, points: Floats, also: Collection[int] = ()) -> None:
        """`points` has a row for each input. `also` names combinations to work out although they can be set."""
        analysis, encoding = self._analysis, self._analysis.design.encoding
        count = points.shape[1]
        for index, (place, category) in self._levelled.items():
            points[index] = np.array([*category.contents, None], float)[points[place].astype(np.intp)]
        blank = {}
        for mark, index, mean in self._fillings:
            if index in self._levelled:
                points[mark] = np.isnan(points[index])
            blank[index] = points[mark] == 1
            points[index, blank[index]] = mean
        for index, (place, category) in self.pooled.items():
            known = {content: level for level, content in enumerate(category.contents)}
            contents = np.where(blank.get(index, False), np.array(None), points[index]).tolist()
            points[place] = [known.get(content, len(known) - 1) for content in contents]
        for index, (formula, read) in self._formulas.items():
            columns = (analysis.table.column(encoding.inputs[each].column) for each in read)
            cells = [replace(column, values=points[k], typed=None) for k, column in zip(read, columns, strict=True)]
            points[index] = evaluate(formula, cells, count).values
        for index, (season, date) in self._seasons.items():
            points[index] = season.at(points[date])
        for copy, index in self._copies.items():
            points[copy] = points[index]
        if wanted := {i: term for i, term in self.combinations.items() if i in self.indices or i in also}:
            factorisation = analysis.fit.factorisation
            coordinates = factorisation.orthonormal(encoding.matrix(list(points), count))
            for index, term in wanted.items():
                values = encoding.inputs[index].unscaled(factorisation.factor[:, term] @ coordinates)
                # Rounding errors must not take a 0 below the fitted range.
                points[index] = values.round(8 - floor(log10(analysis.fit.moments.sizes[term]))) + 0.0
