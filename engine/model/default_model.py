"""The model that a table suggests when the user has not said."""

from collections.abc import Sequence

import numpy as np

from engine.data.column import Column
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal, Remedy
from engine.text.translation import _


def passed_over(table: Table) -> dict[int, str]:
    """The ids of the columns that a default model does not use, each with the reason."""
    roles = {"counter": _("a row counter"), "code": _("codes"), "result": _("results of an earlier fit")}
    roles |= {"hidden": _("hidden in the sheet"), "index": _("the DataFrame's index")}
    kinds = {"text": _("text"), "date": _("dates")}
    rows = max((column.count for column in table.columns if column.kind != "text"), default=0)
    last = max((index for index, column in enumerate(table.columns) if _is_numeric(column)), default=None)
    reasons = {}
    for index, column in enumerate(table.columns):
        if not _is_numeric(column):
            reasons[column.id] = roles.get(column.role) or kinds[column.kind]
        elif not column.doubt and 2 * column.count < max(rows, 1) and not (index == last and _awaits_forecasts(column)):
            reasons[column.id] = _("mostly empty")
    return reasons


def choose_model(
    table: Table, target: str | None = None, features: Sequence[str] | None = None, weights: str | None = None
) -> ModelSpec:
    """The named columns; by default the last usable one that varies, predicted from every other usable one."""
    weights_id = None if weights is None else table.named(weights).id
    unusable = {*passed_over(table), weights_id}
    usable = [column for column in table.columns if column.id not in unusable]
    named = None if features is None else [table.named(name).id for name in dict.fromkeys(features)]
    if target is None:
        candidates = (column for column in reversed(usable) if column.id not in (named or ()) and _varies(column))
        target_id = next((column.id for column in candidates), None)
    else:
        target_id = table.named(target).id
    chosen = [column.id for column in usable if column.id != target_id] if named is None else named
    return ModelSpec(target_id, tuple(map(Feature, chosen)), weights=weights_id)


def complete_choice(table: Table, spec: ModelSpec) -> ModelSpec:
    """The same model, refused if the defaults found it no target or no feature."""
    if not any(column.count for column in table.columns):
        raise Refusal("no_data", _("The table has no data yet."))
    if spec.target is None:
        raise Refusal("no_target", _("No column holds numbers that vary, so there is nothing to predict yet."))
    if not spec.features:
        target = table.column(spec.target)
        others = [column for column in table.columns if column.count and column.id not in (spec.target, spec.weights)]
        remedies = tuple(
            Remedy(_("Use “{name}”").format(name=column.name), spec.adding(column.id))
            for column in sorted(others, key=lambda column: column.kind != "date")[:2]
        )
        message = _("There is no other numeric column to predict “{name}” from. Add one, or name the features.")
        raise Refusal("no_features", message.format(name=target.name), (target.name,), remedies)
    return spec


def _is_numeric(column: Column) -> bool:
    return column.kind == "number" and column.role == "data"


def _varies(column: Column) -> bool:
    return bool(column.doubt or np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def _awaits_forecasts(column: Column) -> bool:
    """Known rows on top and blanks below are a target with many rows to predict, not an empty column."""
    return column.count >= 3 and bool(column.present[: column.count].all())
