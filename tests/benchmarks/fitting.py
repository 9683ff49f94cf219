"""The exact fit, its standard errors, and the cross-validated lasso."""

from dataclasses import replace

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.model_selection import PredefinedSplit

from engine import Table, fit
from engine.model.validation import fold_numbers

from .measure import agree, best_of, faster, made_up, table_of


def unseen(table):
    """The same arrays with nothing cached from an earlier repeat."""
    return Table.of(replace(column) for column in table.columns)


def with_errors(table, **options):
    analysis = fit(unseen(table), **options)
    return analysis.estimates, analysis.std_errors


def statsmodels_fit(design, y):
    result = sm.OLS(y, design).fit()
    return result.params, result.bse


def rows():
    for size, (x, y) in {"1e6 × 10": made_up(10**6, 10), "1e5 × 100": made_up(10**5, 100)}.items():
        yield from exact_fit(size, x, y)
        yield lasso(size, x, y)


def exact_fit(size, x, y):
    table, design = table_of(x, y), sm.add_constant(x)
    (ours, scikit, lstsq, stats, product), (mine, model, solution, theirs, _gram) = best_of(
        lambda: with_errors(table),
        lambda: LinearRegression().fit(x, y),
        lambda: np.linalg.lstsq(design, y)[0],
        lambda: statsmodels_fit(design, y),
        lambda: x.T @ x,
    )
    agree(mine, theirs)
    agree([mine[0]] * 2, [solution, np.append(model.intercept_, model.coef_)])
    work = f"Exact fit with standard errors, {size}"
    yield faster(work, "scikit-learn, estimates only", ours, scikit, 6)
    yield faster(work, "`lstsq`, estimates only", ours, lstsq, 6)
    yield faster(work, "statsmodels", ours, stats, 10)
    yield faster(work, "one `X.T @ X`", ours, product)


def lasso(size, x, y):
    """LassoCV is given standardised rows. It does not rescale inside each fold, as ours does."""
    table, z = table_of(x, y), (x - x.mean(axis=0)) / x.std(axis=0)
    strengths, folds = fit(table, penalty="lasso").path.strengths, PredefinedSplit(fold_numbers(len(y)))
    (ours, theirs), (analysis, model) = best_of(
        lambda: fit(unseen(table), penalty="lasso"), lambda: LassoCV(alphas=strengths, cv=folds).fit(z, y), repeats=3
    )
    agree(analysis.path.validated_rmse, np.sqrt(model.mse_path_.mean(axis=1)), 0.01)
    return faster(f"Cross-validated lasso, {size}", "`LassoCV`, same folds and strengths", ours, theirs, 2)
