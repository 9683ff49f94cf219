"""From a model to the formula that gives it again."""

import re
from dataclasses import replace

from engine.data.table import Table
from engine.model.formula.syntax import WORD
from engine.model.spec import Feature, ModelSpec, Product


def formula_of(table: Table, spec: ModelSpec) -> str:
    """Empty while there is no target."""
    if spec.target is None:
        return ""
    placed = [(len(spec.features) if p.place is None else p.place, product_text(table, p)) for p in spec.products]
    placed += [(place, feature_text(table, feature)) for place, feature in enumerate(spec.features)]
    parts = [text for _place, text in sorted(placed, key=lambda pair: pair[0])]
    if spec.interactions and len(spec.features) > 1:
        firsts = [_factor(table, feature) for feature in crossed_features(spec)]
        parts = [*([] if parts == firsts else parts), f"({' + '.join(firsts)})^2"]
    if spec.exposure is not None:
        parts.append(f"offset({_value(table, Feature(spec.exposure, log=True))})")
    target = _value(table, Feature(spec.target, log=spec.log_target))
    return f"{target} ~ {' + '.join(parts) or '1'}" + ("" if spec.intercept else " - 1")


def crossed_features(spec: ModelSpec) -> list[Feature]:
    """What `interactions` multiplies in pairs: of a feature's powers, only the first."""
    return [replace(feature, degree=feature.lowest) for feature in spec.features]


def product_text(table: Table, product: Product) -> str:
    return ":".join(_factor(table, factor) for factor in product.factors)


def feature_text(table: Table, feature: Feature) -> str:
    value = _value(table, feature)
    if feature.category or table.column(feature.column).kind == "text":
        options = [] if feature.reference is None else ['ref="' + feature.reference.replace('"', '""') + '"']
        return f"category({', '.join([value, *options])})" if feature.category or options else value
    if feature.spline:
        return f"spline({value}, {feature.spline})"
    return " + ".join(value if k == 1 else f"{value}^{k}" for k in range(feature.lowest, feature.degree + 1))


def _factor(table: Table, feature: Feature) -> str:
    if feature.lowest == feature.degree or feature.spline or feature.category:
        return feature_text(table, feature)
    if feature.lowest == 1:
        return f"poly({_value(table, feature)}, {feature.degree})"
    return f"({feature_text(table, feature)})"


def _value(table: Table, feature: Feature) -> str:
    column = table.column(feature.column)
    text = column.name if re.fullmatch(WORD, column.name) else "[" + column.name.replace("]", "]]") + "]"
    if feature.lag:
        text = f"lag({text}, {feature.lag})"
    return f"log({text})" if feature.log and not feature.category and column.kind != "text" else text
