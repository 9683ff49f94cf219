"""Which columns and products are worth a closer look, judged by a model's residuals in its own fitted rows."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from engine.analysis.suggestion.forms import Forms, Part
from engine.analysis.suggestion.pool import line_of
from engine.analysis.suggestion.stepwise import Stepwise
from engine.arrays import Floats
from engine.model.spec import Feature, Product

_PAIRS = 14
_CURVED_PAIRS = 6
_MOST_TERMS, _MOST_CURVED_TERMS, _TERMS_IN_ALL = 30, 12, 120
_OTHER_COLUMNS = 10
_WILD = 2
"""Standard deviations, at which a residual is capped."""
_FEWEST_IN_CELL = 5


def promising_columns(search: Stepwise, forms: Forms, columns: Sequence[int]) -> list[int]:
    """The model's own, and those whose line or bend goes best with the residuals."""
    weights, residuals = search.working(search.model.eta)
    if not search.sample.likelihood:  # Or the columns that mark a few wild rows would take every place.
        residuals = residuals.clip(*np.array([-_WILD, _WILD]) * np.sqrt(search.model.loss))
    weighted, scores = weights * (residuals - np.average(residuals, weights=weights)), []
    for column in columns:
        terms = forms.factor_terms(forms.of(column)[0])
        if len(terms) == 1:
            bend = np.abs(terms.clip(-2, 2))
            terms = np.vstack([terms, (bend - bend.mean()) / (bend.std() + 1e-9)])
        scores.append(((terms @ weighted) ** 2).sum() / len(terms) ** 0.5)
    own = [part.column for part in search.model.parts if isinstance(part, Feature)]
    return [*dict.fromkeys([*own, *(columns[place] for place in np.argsort(scores)[::-1][:_OTHER_COLUMNS])])]


def promising_products(search: Stepwise, forms: Forms) -> list[Part]:
    """Of pairs of the model's features: their straight parts, and for the best pairs their curves too."""
    features = [part for part in search.model.parts if isinstance(part, Feature)]
    if len(features) < 2:
        return []
    blocks = [forms.factor_terms(line_of(feature)) for feature in features]
    terms, sizes = np.vstack(blocks), np.array([*map(len, blocks)])
    starts = np.cumsum(sizes) - sizes
    weights, residuals = search.working(search.model.eta)
    squares, variance = terms**2, weights @ residuals**2 / search.count + 1e-300
    scores = ((terms * (weights * residuals)) @ terms.T) ** 2 / ((squares * weights) @ squares.T + 1e-300) / variance
    scores = np.add.reduceat(np.add.reduceat(scores - 1.5, starts), starts, axis=1)
    firsts, seconds = np.triu_indices(len(features), 1)
    found: list[Part] = []
    most, pairs, room = min(_MOST_TERMS, search.count // 12), 0, _TERMS_IN_ALL
    for pair in np.argsort(-scores[firsts, seconds], kind="stable"):
        both = features[firsts[pair]], features[seconds[pair]]
        if sizes[firsts[pair]] * sizes[seconds[pair]] > most or not _cells_are_filled(forms, both):
            continue
        if _nearly_collinear(blocks[firsts[pair]], blocks[seconds[pair]]):
            continue
        for factors in product(*(dict.fromkeys([line_of(each), each]) for each in both)):
            size = len(forms.factor_terms(factors[0])) * len(forms.factor_terms(factors[1]))
            curved = any(each.spline for each in factors)
            if size <= room and (not curved or (pairs < _CURVED_PAIRS and size <= min(most, _MOST_CURVED_TERMS))):
                room -= size
                found.append(Product(tuple(sorted(factors, key=lambda each: each.column))))
        if (pairs := pairs + 1) == _PAIRS:
            break
    return found


def _nearly_collinear(first: Floats, second: Floats) -> bool:
    """The product of such numbers is known only along their line, and is wild for a new row off it."""
    return len(first) == len(second) == 1 and bool(abs(first[0] @ second[0]) > 0.9 * first.shape[1])


def _cells_are_filled(forms: Forms, factors: Sequence[Feature]) -> bool:
    """Whether each level, or each pair of levels, has rows enough for a term of its own."""
    if not any(map(forms.is_category, factors)):
        return True
    first, second = (_indicators(forms, factor) for factor in factors)
    return bool((first @ second.T).min() >= _FEWEST_IN_CELL)


def _indicators(forms: Forms, feature: Feature) -> Floats:
    terms = forms.factor_terms(feature)
    if not forms.is_category(feature):
        return np.ones((1, terms.shape[1]))
    return np.vstack([terms > 0, (terms <= 0).all(axis=0)]).astype(float)
