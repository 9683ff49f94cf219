"""Work asked for by column names and the command line's options, rather than through the window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis import Analysis, analyse, complete_choice
from engine.arrays import Floats
from engine.data.files import ReadOptions
from engine.data.table import Table
from engine.descent.objective import build_objective
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.choice import choose_model
from engine.model.spec import ModelSpec
from engine.opening import Opened, open_file
from engine.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Descent:
    run: Run
    costs: Floats
    """The cost after each step."""

    @property
    def estimates(self) -> Floats:
        return self.run.fit.estimates

    @property
    def status(self) -> str | None:
        return self.run.status

    @property
    def steps(self) -> int:
        return self.run.step


def read_table(path: str | Path, **options: Any) -> Table:
    return open_file(Path(path), ReadOptions(**options)).project.table


def fit(table: Table, **options: Any) -> Analysis:
    return analyse(table, _requested_model(table, None, **options))


def descend(table: Table, **options: Any) -> Descent:
    settings = DescentSettings(**options_for(DescentSettings, options))
    analysis = fit(table, **{name: value for name, value in options.items() if not hasattr(settings, name)})
    run, costs = _begin(analysis, settings), []
    for reached, steps in run.to_the_end():
        run = reached
        costs.append(steps.costs)
    return Descent(run, np.concatenate(costs))


def requested_outcome(opened: Opened, options: dict[str, Any]) -> Outcome:
    """A project's own model and settings hold wherever the options are silent."""
    project = opened.project
    wanted = {name: options[name] for name in signature(_requested_model).parameters if name in options}
    saved = None if opened.reading else project.model
    analysis = analyse(project.table, _requested_model(project.table, saved, **wanted))
    if options.get("method", "exact") == "exact":
        return Outcome(analysis, None, opened.problems)
    run = _begin(analysis, replace(project.descent, **options_for(DescentSettings, options)))
    return Outcome(analysis, run.ended(), opened.problems)


def options_for(kind: type[Any], options: dict[str, Any]) -> dict[str, Any]:
    """Those of the options that are fields of a dataclass."""
    return {field.name: options[field.name] for field in fields(kind) if field.name in options}


def _begin(analysis: Analysis, settings: DescentSettings) -> Run:
    return Run.begin(build_objective(analysis.design, analysis.fit, settings.scaling), settings)


def _requested_model(
    table: Table,
    saved: ModelSpec | None,
    *,
    target: str | None = None,
    features: Sequence[str] | None = None,
    intercept: bool | None = None,
    no_intercept: bool = False,
) -> ModelSpec:
    if saved is None:
        spec = choose_model(table, target, features)
        if features is None or spec.target is None:
            spec = complete_choice(table, spec)
    else:
        spec = (
            saved if target is None else replace(saved.without(table.named(target).id), target=table.named(target).id)
        )
        if features is not None:
            known = {feature.column: feature for feature in spec.features}
            named = choose_model(table, features=features).features
            spec = replace(spec, features=tuple(known.get(feature.column, feature) for feature in named))
    given: dict[str, Any] = {"intercept": False if no_intercept else intercept}
    return replace(spec, **{name: value for name, value in given.items() if value is not None})
