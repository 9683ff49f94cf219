"""The search for a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.analysis.comparison import compare
from engine.analysis.suggestion.result import HeldOut, Step, Suggestion, Validation
from engine.data.table import Table
from engine.model.default_model import default_features
from engine.model.design import build_design
from engine.model.spec import ModelSpec
from engine.progress import checkpoint


def suggest(
    table: Table,
    spec: ModelSpec,
    columns: Sequence[int] | None = None,
    keep: Callable[[Suggestion], None] | None = None,
) -> Suggestion:
    """A model of `spec`'s target, from these columns or all usable ones. `keep` is given the best so far."""

    def step(model: ModelSpec) -> Step:
        entry = compare(table, [("", model)], 5).entries[0]
        return Step(model, HeldOut(entry.validated_rmse, entry.validated_log_loss))

    start = replace(spec.using(spec.insisted), missing="fill", searched=True)
    left = [each for each in columns or default_features(table, spec) if each not in (*spec.barred, *spec.insisted)]
    validation = Validation(folds=5, rows=len(build_design(table, start).rows))
    found = Suggestion((step(start),), step(spec).error, validation)
    while left:
        checkpoint()
        tried = {column: step(found.spec.adding(column)) for column in left}
        column = min(tried, key=lambda column: tried[column].error.figure)
        if not tried[column].error.figure < 0.99 * found.error.figure:
            break
        left.remove(column)
        found = replace(found, steps=(*found.steps, tried[column]))
        if keep:
            keep(found)
    return found
