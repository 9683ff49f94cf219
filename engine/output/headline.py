"""How good a model is, in a few words."""

from engine.analysis.analysis import Analysis
from engine.text.format import figure
from engine.text.translation import _, ngettext


def typical_error(analysis: Analysis) -> str:
    text = _("Typically off by {error} days") if analysis.target.kind == "date" else _("Typically off by {error}")
    return text.format(error=figure(analysis.fit.rmse, 3))


def fit_in_brief(analysis: Analysis) -> str:
    fit = analysis.fit
    # Enough digits that only a perfect fit shows as 1.
    digits = next((digits for digits in range(3, 9) if round(fit.r_squared, digits) < 1), 3)
    rows = ngettext("{count:,} row", "{count:,} rows", fit.count).format(count=fit.count)
    if count := int(analysis.design.left_out.sum()):
        rows += " · " + _("{count:,} left out").format(count=count)
    return f"{'R²' if fit.intercept else _('R² (uncentred)')} {figure(round(fit.r_squared, digits), digits)} · {rows}"
