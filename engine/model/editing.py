"""Changes to a model that depend on its table, and the checks on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import choose_model, complete_choice
from engine.model.spec import Errors, ModelSpec, Penalty
from engine.problems import Refusal
from engine.text.translation import _


def requested_model(
    table: Table,
    saved: ModelSpec | None,
    *,
    target: str | None = None,
    features: Sequence[str] | None = None,
    intercept: bool | None = None,
    no_intercept: bool = False,
    degree: int | None = None,
    log: Sequence[str] = (),
    reference: Mapping[str, str] | Sequence[tuple[str, str]] = (),
    interactions: bool | None = None,
    weights: str | None = None,
    errors: Errors | None = None,
    level: float | None = None,
    penalty: Penalty | None = None,
    strength: float | str | None = None,
) -> ModelSpec:
    if saved is None:
        spec = choose_model(table, target, features, weights)
        if features is None or spec.target is None:
            spec = complete_choice(table, spec)
    else:
        spec = (
            saved if target is None else replace(saved.without(table.named(target).id), target=table.named(target).id)
        )
        if weights is not None and features is None:
            spec = spec.weighted_by(table.named(weights).id)
        if features is not None:
            known = {feature.column: feature for feature in spec.features}
            named = choose_model(table, features=features).features
            spec = replace(spec, features=tuple(known.get(feature.column, feature) for feature in named))
    for column in map(table.named, log):
        spec = spec if column.id == spec.target else _with_feature(spec, column, log=True)
    for name, text in dict(reference).items():
        spec = _with_feature(spec, table.named(name), reference=text)
    given: dict[str, Any] = {
        "intercept": False if no_intercept else intercept,
        "interactions": interactions,
        "weights": None if weights is None else table.named(weights).id,
        "errors": errors,
        "level": level,
        "penalty": penalty,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if strength is not None:
        changes["strength"] = None if strength == "cv" else strength
    return replace(spec.with_degree(degree) if degree else spec, **changes)


def _with_feature(spec: ModelSpec, column: Column, log: bool = False, reference: str | None = None) -> ModelSpec:
    feature = next((feature for feature in spec.features if feature.column == column.id), None)
    if feature is None:
        message = _("“{name}” is not among the features.")
    elif log and column.kind == "text":
        message = _("“{name}” holds text, which has no logarithm.")
    elif not log and not (column.kind == "text" and reference in column.levels[1]):
        message = _("“{name}” is no category with a level “{level}”.")
    else:
        return spec.with_feature(replace(feature, log=log, reference=reference))
    raise Refusal("unknown_feature", message.format(name=column.name, level=reference), (column.name,))
