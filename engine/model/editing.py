"""The edits to a model that depend on its table, with their checks. The others are methods of `ModelSpec`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from engine.data.calendar.holidays import country_code
from engine.data.column import Column
from engine.data.computed_columns import tied_by_formulas
from engine.data.table import Table
from engine.model.default_model import choose_model, complete_choice, default_features, target_reason
from engine.model.formula.reading import read_formula
from engine.model.shaping import with_features
from engine.model.spec import Errors, FamilyName, Feature, Missing, ModelSpec, Penalty, factors_of
from engine.model.target import may_be_target, outcomes, with_family, with_target
from engine.model.terms import basis_for
from engine.model.terms.levels import levels_of
from engine.problems import Problem, Refusal, Remedy
from engine.text.option_names import with_options
from engine.text.translation import _

_MANY_FEATURES = 5


def possible_targets(table: Table, spec: ModelSpec) -> list[Column]:
    return [column for column in table.columns if column.id == spec.target or may_be_target(table, column)]


def possible_weights(table: Table, spec: ModelSpec) -> list[Column]:
    return [c for c in table.columns if c.id == spec.weights or (c.kind == "number" and c.id != spec.target)]


def possible_clusters(table: Table, spec: ModelSpec) -> list[Column]:
    return [column for column in table.columns if column.id != spec.target]


def possible_exposures(table: Table, spec: ModelSpec) -> list[Column]:
    return possible_weights(table, replace(spec, weights=spec.exposure))


def with_exposure(spec: ModelSpec, column: int | None) -> ModelSpec:
    """The exposure stops being a feature."""
    return replace(spec.without_terms_of(column), exposure=column)


def features_taking(table: Table, spec: ModelSpec, option: str) -> list[int]:
    """The columns of the features to which this field of `Feature` applies."""
    features = (factor for part in spec.parts for factor in factors_of(part))
    return [feature.column for feature in features if option in basis_for(table, feature).options]


def toggling(table: Table, spec: ModelSpec, column: int) -> ModelSpec:
    """With the column as a feature if it was not one, and without if it was."""
    if column in spec.feature_columns:
        return spec.without_terms_of(column)
    return with_features(table, spec, [Feature(column)])


def changing_target(table: Table, spec: ModelSpec, column: int) -> ModelSpec:
    """A model that is the default one for its target becomes the default one for this.

    Another keeps its choices, less the features that a formula ties to the new target. If none is left, the old
    target becomes the feature.
    """
    if spec.time is not None:
        return replace(spec.predicting(column), family="linear")

    def default(target: int | None) -> ModelSpec:
        return using_every_number(table, ModelSpec() if target is None else with_target(table, ModelSpec(), target))

    if spec == default(spec.target):
        return default(column)
    tied = [table.named(name).id for name in tied_by_formulas(table, table.column(column).name)]
    changed, old = reduce(ModelSpec.without_terms_of, tied, with_target(table, spec, column)), spec.target
    if spec.feature_columns and not changed.feature_columns and old is not None and old not in (*tied, column):
        return changed.adding(old)
    return changed


def with_formula(table: Table, spec: ModelSpec, text: str, taken: Collection[int] = ()) -> ModelSpec:
    """What a formula does not say, such as the penalty, stays. The family does too, while the target is the same."""
    typed, family = read_formula(table, spec, text, taken)
    assert typed.target is not None
    if family is None and (typed.log_target or typed.time is not None):
        family = "linear"
    elif family is None:
        family = with_target(table, spec, typed.target).family
    return replace(typed, family=family)


def guessed_target(table: Table, spec: ModelSpec) -> Problem | None:
    """While the model is the default one, and there were many columns to choose from."""
    if spec.target is None or len(spec.features) < _MANY_FEATURES or spec != choose_model(table):
        return None
    target = table.column(spec.target)
    guess = _("The target “{name}” is only a guess: it is the last usable column of numbers. Choose yours above.")
    if target.kind == "text":
        guess = _(
            "The target “{name}” is only a guess: it is the last column, and holds yes or no. Choose yours above."
        )
    return Problem("guessed_target", target_reason(table, spec) or guess.format(name=target.name))


def default_target_note(table: Table, spec: ModelSpec) -> Problem | None:
    """Why the target was chosen. Its blanks may be a calibration's samples, whose model runs the other way."""
    if (reason := target_reason(table, spec)) is None or spec.target is None:
        return None
    remedies = []
    if len(spec.feature_columns) == 1 and spec.family == "linear" and spec.time is None:
        reverse = with_target(table, ModelSpec(), spec.feature_columns[0]).adding(spec.target)
        remedies += [Remedy(_("Use as a Calibration"), reverse)] * (reverse.family == "linear")
    return Problem("default_target", reason, severity="note", remedies=tuple(remedies))


def switched_from_time(table: Table, spec: ModelSpec) -> ModelSpec:
    """The ordinary model. One that would have no feature gets every number or, failing that, the time."""
    assert spec.time is not None
    plain = spec.without_time()
    plain = plain if plain.feature_columns else using_every_number(table, plain)
    return plain if plain.feature_columns else plain.adding(spec.time)


def using_every_number(table: Table, spec: ModelSpec) -> ModelSpec:
    """With the features that a default model would have, as well as its own."""
    return with_features(table, spec, map(Feature, {*default_features(table, spec)} - {*spec.feature_columns}))


def requested_model(
    table: Table,
    saved: ModelSpec | None,
    *,
    formula: str | None = None,
    target: str | None = None,
    features: Sequence[str] | None = None,
    intercept: bool | None = None,
    no_intercept: bool = False,
    degree: int | None = None,
    log: Sequence[str] = (),
    reference: Mapping[str, str] | Sequence[tuple[str, str]] = (),
    interactions: bool | None = None,
    missing: Missing | None = None,
    weights: str | None = None,
    errors: Errors | None = None,
    cluster: str | None = None,
    lags: int | None = None,
    level: float | None = None,
    penalty: Penalty | None = None,
    strength: float | str | None = None,
    family: FamilyName | None = None,
    exposure: str | None = None,
    time: str | None = None,
    periods: int | None = None,
    holidays: str | None = None,
    no_log: bool = False,
) -> ModelSpec:
    """The saved model, or else the default one, changed by the options. These name columns by their names."""
    if formula is not None:
        if target is not None or features is not None:
            message = _("A formula names the target and the features. Leave out --target and --features.")
            raise Refusal("bad_formula", with_options(message))
        taken = [table.named(name).id for name in (weights, exposure, cluster, time) if name is not None]
        base = saved or ModelSpec()
        keeps_exposure = exposure is None and family in (None, "poisson")
        spec = (_with_saved_exposure if keeps_exposure else with_formula)(table, base, formula, taken)
    elif saved is None:
        spec = replace(choose_model(table, target, features, weights, exposure, cluster, time), periods=None)
        if features is None or spec.target is None:
            spec = complete_choice(table, spec)
    else:
        spec = saved if target is None else with_target(table, saved, table.named(target).id)
        if family is not None:
            spec = with_family(spec, family)
        if exposure is not None and features is None:
            spec = spec.without(table.named(exposure).id)
        if weights is not None and features is None:
            spec = spec.weighted_by(table.named(weights).id)
        if features is not None:
            spec = spec.using(table.named(name).id for name in dict.fromkeys(features))
    spec = _with_time(table, spec, time, periods, holidays)
    spec = spec.with_log_target(False) if no_log else spec
    for column in map(table.named, log):
        spec = spec.with_log_target(True) if column.id == spec.target else _with_log(table, spec, column)
    for name, text in dict(reference).items():
        spec = _with_reference(table, spec, table.named(name), text)
    if degree is not None:
        spec = spec.with_degree(degree, features_taking(table, spec, "degree"))
    spec = _with_errors(table, spec, errors, cluster, lags)
    given: dict[str, Any] = {
        "intercept": False if no_intercept else intercept,
        "interactions": interactions,
        "missing": missing,
        "weights": None if weights is None else table.named(weights).id,
        "level": level,
        "penalty": penalty,
        "family": family,
        "exposure": None if exposure is None else table.named(exposure).id,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if strength is not None:
        if penalty is None and spec.penalty == "none":
            raise Refusal("no_penalty", with_options(_("A strength needs --penalty ridge or lasso.")))
        changes["strength"] = None if strength == "cv" else strength
    return replace(spec, **changes).after(saved or spec)


def _with_time(table: Table, spec: ModelSpec, time: str | None, periods: int | None, holidays: str | None) -> ModelSpec:
    if time is not None:
        column = table.named(time).id
        # A formula's other choices stay, to be refused if they do not apply.
        spec = replace(spec.over_time(column), intercept=spec.intercept, exposure=spec.exposure)
    if spec.time is None and (periods is not None or holidays is not None):
        raise Refusal("no_time", with_options(_("Periods and holidays are only for a model over time (--time).")))
    spec = spec if holidays is None else replace(spec, holidays=country_code(holidays))
    return spec if periods is None else replace(spec, periods=periods)


def _with_saved_exposure(table: Table, saved: ModelSpec, formula: str, taken: list[int]) -> ModelSpec:
    """It stays, as the weights do, unless the formula has another target, family or offset, or makes it a feature."""
    if saved.exposure is not None:
        typed, family = read_formula(table, saved, formula, [*taken, saved.exposure])
        if (
            family is None
            and not typed.log_target
            and typed.target == saved.target
            and saved.exposure not in typed.feature_columns
        ):
            return replace(typed, exposure=saved.exposure)
    return with_formula(table, saved, formula, taken)


def _with_errors(
    table: Table, spec: ModelSpec, errors: Errors | None, cluster: str | None, lags: int | None
) -> ModelSpec:
    if cluster is not None:
        if errors not in (None, "classic"):
            message = _("Clustered errors are a kind of their own. Give --cluster or --errors, not both.")
            raise Refusal("two_kinds_of_errors", with_options(message))
        if (column := table.named(cluster)).id == spec.target:
            message = _("“{name}” is the target, so it cannot also give the clusters.")
            raise Refusal("target_is_cluster", message.format(name=column.name), (column.name,))
        spec = spec.clustered_by(column.id)
    elif errors is not None:
        spec = spec.with_errors(errors)
    if lags is not None and spec.errors != "newey-west":
        raise Refusal("no_newey_west", with_options(_("--lags needs Newey–West errors: see --errors.")))
    return spec if lags is None else replace(spec, lags=lags)


def _with_log(table: Table, spec: ModelSpec, column: Column) -> ModelSpec:
    if column.id not in features_taking(table, spec, "log"):
        raise _refusal(spec, column, _("“{name}” holds text, which has no logarithm.").format(name=column.name))
    return spec.with_options([column.id], log=True)


def _with_reference(table: Table, spec: ModelSpec, column: Column, level: str) -> ModelSpec:
    if column.id == spec.target:
        if column.kind != "text" or level not in outcomes(table, spec):
            message = _("The target “{name}” does not hold two texts of which one is “{level}”.")
            raise Refusal("bad_reference", message.format(name=column.name, level=level), (column.name,))
        return replace(spec, target_reference=level)
    if column.id not in features_taking(table, spec, "reference") or level not in levels_of(column):
        message = _("“{name}” is no category with a level “{level}”.")
        raise _refusal(spec, column, message.format(name=column.name, level=level))
    return spec.with_options([column.id], reference=level)


def _refusal(spec: ModelSpec, column: Column, message: str) -> Refusal:
    """`message` says why an option does not suit the column, if that is a feature at all."""
    if column.id not in spec.feature_columns:
        message = _("“{name}” is not among the features.").format(name=column.name)
    return Refusal("unknown_feature", message, (column.name,))
