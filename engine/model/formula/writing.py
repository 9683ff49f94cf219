"""From a model to the formula that gives it again."""

import re
from itertools import combinations

from engine.data.table import Table
from engine.model.formula.syntax import WORD
from engine.model.spec import Feature, ModelSpec, Product, as_factor
from engine.model.terms import Reading


def formula_of(table: Table, spec: ModelSpec) -> str:
    """Empty while there is no target."""
    if spec.target is None:
        return ""
    parts = [part_text(table, part) for part in spec.parts]
    if spec.interactions:
        parts = _with_crossing(table, spec, parts)
    if spec.time is not None:
        holidays = f', holidays="{spec.holidays}"' if spec.holidays else ""
        parts.insert(0, f"time({_value(table, Feature(spec.time))}{holidays})")
    if spec.exposure is not None:
        parts.append(f"offset({_value(table, Feature(spec.exposure, log=True))})")
    target = _value(table, Feature(spec.target, log=spec.log_target))
    return f"{target} ~ {' + '.join(parts) or '1'}" + ("" if spec.intercept else " - 1")


def all_pairs(spec: ModelSpec) -> tuple[Product, ...]:
    """The products that `interactions` stands for."""
    return tuple(Product((a, b)) for a, b in combinations(_crossed(spec), 2) if _reading(a) != _reading(b))


def _crossed(spec: ModelSpec) -> list[Feature]:
    return list(dict.fromkeys(map(as_factor, spec.features)))


def _reading(feature: Feature) -> Reading:
    return feature.column, feature.lag, feature.category, feature.season


def _with_crossing(table: Table, spec: ModelSpec, parts: list[str]) -> list[str]:
    """R's (a + b)^2, less what it has beyond `all_pairs`: a spline's plain column, and products such as x:log(x)."""
    crossed = _crossed(spec)
    alike: dict[Reading, list[Feature]] = {}
    for feature in crossed:
        alike.setdefault(_reading(feature), []).append(feature)
    own = {as_factor(feature) for feature in spec.features if not feature.spline}
    beyond: list[Feature | Product] = [feature for feature in crossed if feature not in own]
    beyond += [Product(pair) for group in alike.values() for pair in combinations(group, 2)]
    if len(alike) < 2:
        return parts
    firsts = [part_text(table, feature) for feature in crossed]
    crossing = " - ".join([f"({' + '.join(firsts)})^2", *(part_text(table, part) for part in beyond)])
    return [crossing] if parts == firsts else [*parts, crossing]


def part_text(table: Table, part: Feature | Product) -> str:
    return " + ".join(part_terms(table, part))


def part_terms(table: Table, part: Feature | Product) -> list[str]:
    if isinstance(part, Product):
        return [":".join(_factor(table, factor) for factor in part.factors)]
    return _terms(table, part)


def _terms(table: Table, feature: Feature) -> list[str]:
    column = table.column(feature.column)
    if feature.category or column.kind == "text":
        value = _value(table, Feature(column.id, lag=feature.lag))
        options = [] if feature.reference is None else ['ref="' + feature.reference.replace('"', '""') + '"']
        options += [f"pool={feature.pool}"] if feature.pool else []
        call = f"{feature.season or 'category'}({', '.join([value, *options])})"
        return [call if column.kind != "text" or options or feature.season else value]
    value = _value(table, feature)
    if feature.spline:
        return [f"spline({value}, {feature.spline})"]
    return [
        value if power == 1 else f"{value}^{power}"
        for power in range(min(feature.lowest, feature.degree), feature.degree + 1)
    ]


def _factor(table: Table, feature: Feature) -> str:
    if len(terms := _terms(table, feature)) == 1:
        return terms[0]
    return f"poly({terms[0]}, {feature.degree})" if feature.lowest == 1 else f"({' + '.join(terms)})"


def _value(table: Table, feature: Feature) -> str:
    name = table.column(feature.column).name
    text = name if re.fullmatch(WORD, name) else "[" + name.replace("]", "]]") + "]"
    if feature.lag:
        text = f"lag({text}, {feature.lag})"
    if feature.clip:
        text = f"clip({text}, {feature.margin})" if feature.margin else f"clip({text})"
    return f"log({text})" if feature.log else text
