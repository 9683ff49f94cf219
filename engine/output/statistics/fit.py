"""The tables of the whole fit: its figures, the analysis of variance, and the checks."""

from __future__ import annotations

from collections.abc import Iterator

from engine.analysis.analysis import Analysis
from engine.text.glossary import explained
from engine.text.headings import r_squared_heading, rmse_heading
from engine.text.result_table import Cell, PValue, ResultTable, ThreeDigits, Typeset
from engine.text.translation import _


def fit_table(analysis: Analysis) -> ResultTable:
    if analysis.series:
        return _series_fit_table(analysis)
    fit, inference, spec = analysis.fit, analysis.inference, analysis.spec
    rows: list[tuple[Cell, Cell]] = [(explained("rows_used", _("rows used")), fit.count)]
    rows += _least_squares_figures(analysis) if spec.family == "linear" else _deviance_figures(analysis)
    if fit.penalty != "none":
        name = _("strength λ") if fit.searched is None else _("strength λ (cross-validated)")
        if fit.searched and fit.searched.ordered_by:
            name = _("strength λ (validated in time order)")
        rows.append((explained("strength", name), fit.strength))
    else:
        rows += [(explained("aic", "AIC"), inference.aic), (explained("bic", "BIC"), inference.bic)]
    titles = {"linear": _("Fit"), "logistic": _("Fit (logistic)"), "poisson": _("Fit (Poisson)")}
    return ResultTable(("", ""), rows, _("Fit of the logarithm") if spec.log_target else titles[spec.family])


def _least_squares_figures(analysis: Analysis) -> Iterator[tuple[Cell, Cell]]:
    fit, inference, log = analysis.fit, analysis.inference, analysis.spec.log_target
    yield explained("log_rmse", _("RMSE of the logarithm")) if log else rmse_heading(), fit.rmse
    yield r_squared_heading(fit.intercept), fit.r_squared
    if fit.penalty == "none":
        test = _("robust F") if inference.estimator.robust else "F"
        yield explained("adjusted", _("adjusted R²")), fit.adjusted_r_squared
        yield explained("log_rmse" if log else "residual_se", _("residual standard error")), fit.residual_se
        yield explained("f", f"{test} ({inference.model_freedom:,}, {inference.freedom:,})"), inference.f
        yield explained("f_p", _("p of F")), PValue(inference.f_p)


def _deviance_figures(analysis: Analysis) -> Iterator[tuple[Cell, Cell]]:
    deviances, inference = analysis.deviances, analysis.inference
    if analysis.spec.family == "logistic":
        yield explained("auc", "AUC"), analysis.ranking.auc
    else:
        yield rmse_heading(), analysis.fit.rmse
    yield explained("deviance", _("deviance")), deviances.fitted
    yield explained("null_deviance", _("deviance without features")), deviances.null
    yield explained("deviance_explained", _("share of deviance explained")), deviances.explained
    if analysis.fit.penalty == "none":
        if analysis.spec.family == "poisson":
            yield explained("dispersion", _("dispersion")), deviances.dispersion
        test = _("robust χ²") if inference.estimator.robust else _("likelihood ratio χ²")
        yield explained("chi_squared", f"{test} ({inference.model_freedom:,})"), deviances.chi_squared
        yield explained("chi_squared_p", _("p of χ²")), PValue(deviances.p)


def anova_table(analysis: Analysis) -> ResultTable:
    model, residual, total = analysis.inference.anova
    rows: list[list[Cell]] = [
        [_("model"), *model[:4], PValue(model[4])],
        [_("residual"), *residual[:3], "", ""],
        [_("total") if analysis.fit.intercept else _("total (uncentred)"), *total[:2], "", "", ""],
    ]
    return ResultTable(
        [
            _("source"),
            explained("squares", _("sum of squares")),
            explained("freedom", _("df")),
            explained("mean_square", _("mean square")),
            explained("f", "F"),
            explained("f_p", "p"),
        ],
        rows,
        _("Analysis of variance"),
    )


def residual_test_table(analysis: Analysis) -> ResultTable:
    names = {
        "durbin_watson": _("Durbin–Watson (2 if neighbours are unrelated)"),
        "breusch_pagan": _("Breusch–Pagan (equal scatter)"),
        "jarque_bera": _("Jarque–Bera (bell shape)"),
        "hosmer_lemeshow": _("Hosmer–Lemeshow (calibration)"),
        "extra_scatter": _("Dean–Lawless z (Poisson scatter)"),
        "extra_zeros": _("z of the number of zeros"),
    }
    rows: list[list[Cell]] = [
        [explained(key, names[key]), ThreeDigits(statistic), PValue(p)]
        for key, (statistic, p) in analysis.residual_tests.items()
    ]
    title = _("Tests of the logarithm's residuals") if analysis.spec.log_target else _("Tests of the residuals")
    return ResultTable(
        [_("test"), explained("test_statistic", _("statistic")), explained("test_p", "p")],
        rows,
        _("Tests of the errors one period ahead") if analysis.series else title,
    )


def vif_table(analysis: Analysis, largest: int | None = None) -> ResultTable:
    """The terms of time move together by design, and are left out."""
    encoding = analysis.design.encoding
    slopes = list(encoding.feature_terms)
    if largest:
        slopes = [slopes[place] for place in (-analysis.fit.vif[slopes]).argsort(kind="stable")[:largest]]
    columns = {
        _("term"): [encoding.labels[term] for term in slopes],
        explained("vif", "VIF"): map(ThreeDigits, analysis.fit.vif[slopes]),
    }
    return ResultTable.of(columns, _("Variance inflation"))


def _series_fit_table(analysis: Analysis) -> ResultTable:
    """R² and F would be those of the whitened rows, so they are not given."""
    assert analysis.series
    series = analysis.series
    rows: list[tuple[Cell, Cell]] = [
        (explained("rows_used", _("rows used")), analysis.fit.count),
        (_("first period"), Typeset(series.label(series.past[0]))),
        (_("last period"), Typeset(series.label(series.past[-1]))),
        (explained("one_step", _("RMSE one period ahead")), analysis.typical_error),
        (explained("lasting", _("share of the errors that lasts")), Typeset(f"{series.regression.process.walk:.0%}")),
    ]
    return ResultTable(("", ""), rows, _("Fit"))
