"""Editing how one column enters the model: its shape, its lags and its products."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from heapq import merge

from engine.data.table import Table
from engine.model.formula.writing import all_pairs
from engine.model.spec import Feature, ModelSpec, Product, SeasonName, as_factor, factors_of
from engine.model.terms.season import SEASON_TITLES
from engine.text.translation import _


def features_of(spec: ModelSpec, column: int) -> list[Feature]:
    return [feature for feature in spec.features if feature.column == column]


def with_features(table: Table, spec: ModelSpec, features: Iterable[Feature]) -> ModelSpec:
    """Each comes before the first feature that is to its right in the table. The other terms keep their order."""

    def place(part: Feature | Product) -> tuple[int, int]:
        return (table.index_of(part.column), part.lag) if isinstance(part, Feature) else (len(table.columns), 0)

    return spec.with_parts(merge(spec.parts, sorted(features, key=place), key=place))


def reshaped(table: Table, spec: ModelSpec, shape: Feature) -> ModelSpec:
    """With this shape for its column, at each of that column's lags and in its products. Seasons stay."""

    def changed(feature: Feature, new: Feature) -> Feature:
        if feature.column != new.column or feature.season or (feature.category and new.category):
            return feature
        clip = feature.clip and not new.category
        return replace(new, lag=feature.lag, clip=clip, margin=feature.margin if clip else 0)

    if all(f.column != shape.column or f.season for part in spec.parts for f in factors_of(part)):
        return with_features(table, spec, [shape])
    return spec.with_parts(
        changed(part, shape)
        if isinstance(part, Feature)
        else Product(tuple(changed(f, as_factor(shape)) for f in part.factors))
        for part in spec.parts
    )


def toggling_lag(table: Table, spec: ModelSpec, column: int, lag: int) -> ModelSpec:
    """With the column at this lag, shaped as it is at its first, if it was not there; and without if it was."""
    present = features_of(spec, column)
    if any(feature.lag == lag for feature in present):
        return spec.with_parts(p for p in spec.parts if all((f.column, f.lag) != (column, lag) for f in factors_of(p)))
    like = [feature for feature in present if feature.lag == present[0].lag] or [Feature(column)]
    return with_features(table, spec, [replace(feature, lag=lag) for feature in like])


def toggling_season(table: Table, spec: ModelSpec, column: int, season: SeasonName) -> ModelSpec:
    others = [part for part in spec.parts if all((f.column, f.season) != (column, season) for f in factors_of(part))]
    if len(others) < len(spec.parts):
        return spec.with_parts(others)
    return with_features(table, spec, [Feature(column, season=season)])


def without_trend(spec: ModelSpec, column: int) -> ModelSpec:
    """With only the seasons of this date."""
    return spec.with_parts(part for part in spec.parts if all(f.column != column or f.season for f in factors_of(part)))


def with_reference(spec: ModelSpec, features: Collection[Feature], level: str) -> ModelSpec:
    return spec.with_parts(
        Product(tuple(replace(f, reference=level) if f in features else f for f in factors_of(part)))
        for part in spec.parts
    )


def products_on_offer(spec: ModelSpec, column: int) -> dict[Product, bool]:
    """The column's products with each other feature, and any others that it has, with whether the model has each."""
    mine = [as_factor(feature) for feature in features_of(spec, column)]
    pairs = [(one, as_factor(other)) for one in mine for other in spec.features if other.column != column]
    used = {frozenset(p.factors): p.factors for p in spec.products if any(f.column == column for f in p.factors)}
    offered = {Product(used.get(frozenset(pair), pair)): spec.interactions for pair in pairs}
    return offered | dict.fromkeys(map(Product, used.values()), True)


def toggling_product(spec: ModelSpec, product: Product) -> ModelSpec:
    """Taking one out of all the pairwise products leaves the others as single products."""
    parts = [*spec.parts, *(all_pairs(spec) if spec.interactions else ())]
    others = [part for part in parts if {*factors_of(part)} != {*product.factors}]
    return replace(spec.with_parts(others if len(others) < len(parts) else [*parts, product]), interactions=False)


def terms_in_brief(table: Table, spec: ModelSpec, column: int) -> str:
    """A few words on how the column enters the model; none if just as it is."""
    features = features_of(spec, column)
    degree = max((feature.degree for feature in features), default=1)
    words = [_("log")] if any(feature.log for feature in features) else []
    if any(feature.category and not feature.season for feature in features):
        words.append(_("category"))
    elif terms := max((feature.spline for feature in features), default=0):
        words.append(_("spline {terms}").format(terms=terms))
    elif degree > 1 and table.column(column).kind != "text":
        words.append(_("degree {degree}").format(degree=degree))
    if seasons := [_(title).lower() for name, title in SEASON_TITLES.items() if name in {f.season for f in features}]:
        words += [_("trend")] * (not words and not all(feature.season for feature in features)) + seasons
    if any(lags := sorted({feature.lag for feature in features})):
        words.append(_("lag {rows}").format(rows=", ".join(map(str, lags))))
    if any(factor.column == column for product in spec.products for factor in product.factors):
        words.append(_("product"))
    return " · ".join(words)
