"""What a model predicts and how well, in a few words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.problems import Refusal
from engine.text.format import figure, listing, quoted
from engine.text.translation import _, ngettext


def leading_features(analysis: Analysis) -> list[int]:
    """The features' columns, those that matter most first."""
    return sorted(analysis.spec.feature_columns, key=lambda column: -analysis.importances.get(column, 0))


def what_is_predicted(analysis: Analysis) -> str:
    spec, table, target = analysis.spec, analysis.table, analysis.target.name
    if not spec.features:
        return _("“{target}” is predicted by its mean, as the model has no features.").format(target=target)
    methods = {"none": _("linear regression"), "ridge": _("ridge regression"), "lasso": _("lasso regression")}
    text = _("“{target}” is predicted by {method} from {features}.")
    if weights := table.find(spec.weights):
        text = _("“{target}” is predicted by {method} from {features}, with the rows weighted by “{weights}”.")
    features = listing(quoted(table.column(column).name for column in leading_features(analysis)), most=4)
    return text.format(target=target, features=features, method=methods[spec.penalty], weights=weights and weights.name)


def typical_error(analysis: Analysis) -> str:
    text = _("Typically off by {error} days") if analysis.target.kind == "date" else _("Typically off by {error}")
    return text.format(error=_error(analysis))


def rows_set_aside(analysis: Analysis) -> Iterator[str]:
    """What the user kept out of the fit. Excluded rows are fitted again, as leaving them out can flatter the error."""
    table = analysis.table
    if count := int(table.excluded.sum()):
        text = ngettext("{count:,} row was excluded by hand.", "{count:,} rows were excluded by hand.", count)
        text = text.format(count=count)
        with suppress(Refusal):
            whole = analyse(replace(table, excluded=np.zeros(len(table), bool)), analysis.spec)
            text += " " + _("With none excluded, the typical error is {error}.").format(error=_error(whole))
        yield text
    if table.filter:
        yield _("Rows are used only where {condition}").format(condition=table.filter)


def _error(analysis: Analysis) -> str:
    return figure(float(f"{analysis.fit.rmse:.3g}"), 3)


def fit_in_brief(analysis: Analysis) -> str:
    fit = analysis.fit
    # Enough digits that only a perfect fit shows as 1.
    digits = next((digits for digits in range(3, 9) if round(fit.r_squared, digits) < 1), 3)
    rows = ngettext("{count:,} row", "{count:,} rows", fit.count).format(count=fit.count)
    if count := int(analysis.design.left_out.sum()):
        rows += " · " + _("{count:,} left out").format(count=count)
    return f"{'R²' if fit.intercept else _('R² (uncentred)')} {figure(round(fit.r_squared, digits), digits)} · {rows}"
