"""What a model predicts and how well, in a few words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.suggestion.offer import Offer
from engine.analysis.suggestion.result import HeldOut
from engine.model.assessment.ranking import THRESHOLD
from engine.model.spec import ModelSpec
from engine.output.over_time.backtest import backtest_error, backtest_in_brief, backtest_sentences
from engine.problems import Refusal
from engine.text.format import (
    figure,
    in_sequence,
    listing,
    percentage,
    quoted,
    rounded_figure,
    with_note,
)
from engine.text.translation import _, ngettext

_FEWEST_FOR_THIRDS = 24
_WILD_LOG_ERROR = 2
"""From there on, a percentage says nothing."""
_UNEVEN = 0.4
"""The share by which one third's mean error must exceed another's."""


def leading_features(analysis: Analysis) -> list[int]:
    """The features' columns, those that matter most first."""
    encoding = analysis.design.encoding
    bases = (basis for index, basis in enumerate(encoding.inputs) if index != encoding.exposure and not basis.of_time)
    columns = dict.fromkeys(basis.column for basis in bases)
    return sorted(columns, key=lambda column: -analysis.importances[column])


def what_is_predicted(analysis: Analysis) -> str:
    return in_sequence(model_in_words(analysis))


def model_in_words(analysis: Analysis) -> list[str]:
    spec, table, target = analysis.spec, analysis.table, analysis.target.title
    features = listing(quoted(table.column(column).name for column in leading_features(analysis)), most=4)
    weights, exposure = table.find(spec.weights), table.find(spec.exposure)
    if analysis.series:
        text = _("“{target}” is forecast from its own history and from {features}.")
        text = text if features else _("“{target}” is forecast from its own history.")
    elif not features:
        text = _("“{target}” is predicted by its mean, as the model has no features.")
    elif weights:
        text = _("“{target}” is predicted by {method} from {features}, with the rows weighted by “{weights}”.")
    else:
        text = _("“{target}” is predicted by {method} from {features}.")
    parts = [text.format(target=target, features=features, method=_method(spec), weights=weights and weights.name)]
    if spec.log_target:
        parts.append(_("Its logarithm is fitted, so forecasts are medians and effects are in percent."))
    if spec.family == "logistic":
        parts.append(_("A forecast is the chance of “{target}”.").format(target=analysis.outcome))
    if exposure:
        parts.append(_("The count is taken to be proportional to “{name}”.").format(name=exposure.name))
    return parts


def _method(spec: ModelSpec) -> str:
    if spec.family == "linear":
        names = {"none": _("linear regression"), "ridge": _("ridge regression"), "lasso": _("lasso regression")}
        return names[spec.penalty]
    method = _("logistic regression") if spec.family == "logistic" else _("Poisson regression")
    return method if spec.penalty == "none" else with_note(method, _(spec.penalty))


def on_new_rows(analysis: Analysis, offer: Offer | None) -> HeldOut | None:
    """The error that a search found for this model. Held-out rows have their own line."""
    if offer is None or analysis.series or analysis.held_out or analysis.spec.family == "logistic":
        return None
    errors = offer.errors_of(analysis.spec)
    return errors if np.isfinite(errors.rmse) else None


def error_scope(analysis: Analysis, new: HeldOut | None) -> str:
    """Under the typical error, which is always that of the fitted rows, so that any two models compare alike."""
    if new is None:
        return _("on fitted rows")
    return _("on fitted rows; {error} on new rows").format(error=_with_share(rounded_figure(new.rmse), new.log_rmse))


def typical_error(analysis: Analysis, threshold: float = THRESHOLD) -> str:
    if analysis.series:
        return backtest_error(analysis)
    if analysis.spec.family == "logistic":
        text = _("Right for {error} of the rows")
    else:
        text = _("Typically off by {error} days") if analysis.target.kind == "date" else _("Typically off by {error}")
    text = text.format(error=_error(analysis, threshold))
    return _with_share(text, analysis.fit.rmse) if analysis.spec.log_target else text


def _with_share(text: str, log_rmse: float) -> str:
    return with_note(text, rounded_figure(100 * np.expm1(log_rmse), 2) + "%") if log_rmse < _WILD_LOG_ERROR else text


def error_meaning(analysis: Analysis, threshold: float, new: HeldOut | None = None) -> str:
    if analysis.series:
        return backtest_sentences(analysis)[0]
    if analysis.spec.family == "logistic":
        return _(
            "A row is predicted as yes where its probability is at least {threshold}. "
            "On new rows the share that is right is usually somewhat smaller."
        ).format(threshold=figure(threshold))
    text = _(
        "The typical error is the root mean square error (RMSE) of the fitted rows, in the target's own units. "
        "On new rows it is usually somewhat larger."
    )
    if new:
        text = _(
            "The typical error is the root mean square error (RMSE), in the target's own units. "
            "Trust the one on new rows: it comes from predicting rows that were left out of the fit."
        )
    share = _("The percentage is the typical error as a share of the forecast.")
    return in_sequence([text, *[share] * analysis.spec.log_target])


def fit_meaning(analysis: Analysis) -> str:
    if analysis.series:
        return in_sequence(backtest_sentences(analysis)[1:])
    if analysis.spec.family == "logistic":
        return _("The baseline is the share that is right when every row is given the commoner outcome.")
    if analysis.spec.family == "poisson":
        return _("Deviance R² is the share of the counts' misfit that the features remove: 0 for none, 1 for all.")
    if analysis.spec.log_target:
        return _("R² is the share of the variation in the target's logarithm that the model accounts for.")
    return _("R² is the share of the target's variation that the model accounts for: 0 for none, 1 for all.")


def uneven_limits(analysis: Analysis) -> Iterator[str]:
    """A plain target's limits are about equally wide for all forecasts, though its errors may not be."""
    design, spec = analysis.design, analysis.spec
    if analysis.series or spec.family != "linear" or spec.log_target or len(design.rows) < _FEWEST_FOR_THIRDS:
        return
    fitted, weights = analysis.fitted[design.rows], design.weights_at(design.rows)
    errors = np.abs(analysis.residuals[design.rows]) * (1 if weights is None else np.sqrt(weights / weights.max()))
    if not (np.ptp(fitted) > 0 and analysis.fit.r_squared < 1 - 1e-12 and errors.max() > 0):
        return
    errors /= errors.max()
    first, second = np.quantile(fitted, [1 / 3, 2 / 3])
    small, large = errors[fitted <= first], errors[fitted >= second]
    gap, chance = large.mean() - small.mean(), np.sqrt(small.var() / len(small) + large.var() / len(large))
    if abs(gap) <= max(3 * chance, _UNEVEN * min(small.mean(), large.mean())):
        return
    if gap > 0:
        yield _(
            "The errors grow with the forecast, so the prediction limits are too wide for small forecasts "
            "and too narrow for large ones."
        )
    else:
        yield _(
            "The errors shrink as the forecast grows, so the prediction limits are too narrow for small forecasts "
            "and too wide for large ones."
        )


def rows_set_aside(analysis: Analysis, threshold: float) -> Iterator[str]:
    """What the user kept out of the fit. Excluded rows are fitted again, as leaving them out can hide error."""
    table = analysis.table
    if count := int(table.excluded.sum()):
        text = ngettext("{count:,} row was excluded by hand.", "{count:,} rows were excluded by hand.", count)
        text = text.format(count=count)
        with suppress(Refusal):
            whole = analyse(replace(table, excluded=np.zeros(len(table), bool)), analysis.spec)
            other = _("With none excluded, the typical error is {error}.")
            if analysis.spec.family == "logistic":
                other = _("With none excluded, the model is right for {error} of the rows.")
            text = in_sequence([text, other.format(error=_error(whole, threshold))])
        yield text
    yield from filter_note(analysis)


def filter_note(analysis: Analysis) -> Iterator[str]:
    if condition := analysis.table.filter:
        yield _("Rows are used only where {condition}").format(condition=condition)


def _error(analysis: Analysis, threshold: float) -> str:
    if analysis.spec.family == "logistic":
        return percentage(analysis.ranking.confusion(threshold).accuracy)
    return rounded_figure(analysis.typical_error)


def _score(analysis: Analysis) -> str:
    fit, spec = analysis.fit, analysis.spec
    if spec.family == "logistic":
        return _("Baseline {share}").format(share=percentage(0.5 + abs(fit.moments.target_mean - 0.5)))
    name, share = "R²" if fit.intercept else _("R² (uncentred)"), fit.r_squared
    if spec.family == "poisson":
        name, share = _("Deviance R²"), analysis.deviances.explained
    # Enough digits that only a perfect fit shows as 1.
    digits = next((digits for digits in range(3, 9) if round(share, digits) < 1), 3)
    score = f"{name} {figure(round(share, digits), digits)}"
    return with_note(score, _("log scale")) if spec.log_target else score


def fit_in_brief(analysis: Analysis) -> str:
    if analysis.series:
        return backtest_in_brief(analysis)
    fit = analysis.fit
    rows = ngettext("{count:,} row", "{count:,} rows", fit.count).format(count=fit.count)
    if count := int(analysis.design.left_out.sum()) - len(analysis.samples):
        rows += " · " + _("{count:,} left out").format(count=count)
    return f"{_score(analysis)} · {rows}"
