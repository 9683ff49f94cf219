"""The exact fit, its standard errors, and the cross-validated lasso."""

import os
import warnings
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import statsmodels.api as sm
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.model_selection import PredefinedSplit
from threadpoolctl import threadpool_limits

from engine import Table, fit
from engine.model.cross_validation import fold_numbers
from engine.python import interface

from .measure import Row, agree, best_of, faster, made_up, table_of, within
from .processes import GRETL, frame_of, gretl_command, gretl_figures, run, without_gretl


def unseen(table):
    """The same arrays with nothing cached from an earlier repeat."""
    return replace(table, columns=tuple(map(replace, table.columns)))


def with_errors(table, **options):
    analysis = fit(unseen(table), **options)
    return analysis.estimates, analysis.std_errors


def statsmodels_fit(design, y):
    result = sm.OLS(y, design).fit()
    return result.params, result.bse


def rows():
    warnings.simplefilter("ignore", ConvergenceWarning)  # LassoCV's; its answers are checked.
    tables = {"900,000 × 11": made_up(900_000, 10), "1e5 × 100": made_up(10**5, 100)}
    for size, (x, y) in tables.items():
        yield from exact_fit(size, x, y)
    yield from from_python(*tables["900,000 × 11"])
    yield ill_conditioned()
    for size, (x, y) in tables.items():
        yield lasso(size, x, y)
    yield lasso("5,000 × 500", *made_up(5000, 500), repeats=1, tolerance=0.03)  # LassoCV stops 2% short here.


def exact_fit(size, x, y):
    table, design = table_of(x, y), sm.add_constant(x)
    (ours, scikit, lstsq, stats, product), (mine, model, solution, theirs, _gram) = best_of(
        lambda: with_errors(table),
        lambda: LinearRegression().fit(x, y),
        lambda: np.linalg.lstsq(design, y)[0],
        lambda: statsmodels_fit(design, y),
        lambda: x.T @ x,
        repeats=3,
    )
    agree(mine, theirs)
    agree([mine[0]] * 2, [solution, np.append(model.intercept_, model.coef_)])
    work = f"Exact fit with standard errors, {size}"
    yield faster(work, "the faster of scikit-learn and `lstsq`, estimates only", ours, min(scikit, lstsq), 6)
    yield faster(work, "statsmodels", ours, stats, 10)
    yield within(work, "one `X.T @ X`", ours, product)
    if not GRETL:
        yield without_gretl(work)
        return
    with TemporaryDirectory() as folder:
        frame_of(x, y).write_csv(path := Path(folder, "table.csv"))
        *theirs, seconds = gretl_figures(run(gretl_command(path, repeats=3)))
    agree(mine, theirs)
    yield faster(work, "gretl's `ols`, data loaded", ours, seconds)


def from_python(x, y):
    """BLAS has a thread for each core, as in a notebook. A DataFrame is first copied, and checked as a file is."""
    frame, design = frame_of(x, y), sm.add_constant(x)
    table, work = interface.read(frame), "Exact fit with standard errors from Python, 900,000 × 11"

    def ours(data=table):
        return interface.fit(data, target="y").std_errors

    peers = [lambda: LinearRegression().fit(x, y), lambda: np.linalg.lstsq(design, y)]
    with threadpool_limits(os.cpu_count(), "blas"):
        (beside_peers, *theirs), _answers = best_of(ours, *peers, repeats=3)
        (threaded,), _answers = best_of(ours)
    yield faster(f"{work}, BLAS's threads on", "the faster of scikit-learn and `lstsq`", beside_peers, min(theirs), 6)
    yield within(f"{work}, BLAS's threads on", "the same on one thread", threaded, best_of(ours)[0][0], 1.2)
    from polars_ds import lin_reg_report

    report = lin_reg_report(*frame.columns[:-1], target="y", add_bias=True)
    (read, unread, peer), (errors, _same, answer) = best_of(ours, lambda: ours(frame), lambda: frame.select(report))
    agree(errors, np.roll(answer.to_series().struct["std_err"], 1))
    yield faster(f"{work}, table already read", "polars-ds's `lin_reg_report`", read, peer, 2)
    yield faster(f"{work}, from a DataFrame", "polars-ds's `lin_reg_report`", unread, peer, 2)


def ill_conditioned(count=10**6, degree=8):
    """Few distinct values, all exact in binary, let fractions give the true answer."""
    random = np.random.default_rng(0)
    steps = random.integers(3 * 128, 9 * 128, count)
    x, y = steps / 128, np.round((np.sin(steps / 128) + random.normal(0, 0.01, count)) * 2**20) / 2**20
    table, design = Table.from_columns({"x": x, "y": y}), np.vander(x, degree + 1, increasing=True)
    (ours, theirs), (mine, stats) = best_of(
        lambda: with_errors(table, degree=degree), lambda: statsmodels_fit(design, y), repeats=3
    )
    groups = [
        (Fraction(step, 128), size, Fraction(total))
        for step, (size, total) in enumerate(zip(np.bincount(steps).tolist(), np.bincount(steps, y), strict=True))
    ]
    moments = [sum(size * value**k for value, size, _ in groups) for k in range(2 * degree + 1)]
    pulls = [sum(total * value**k for value, _, total in groups) for k in range(degree + 1)]
    equations = np.array([[*moments[k : k + degree + 1], pull] for k, pull in enumerate(pulls)])
    for k in range(degree + 1):
        pivot = equations[k] / equations[k, k]
        equations -= np.outer(equations[:, k], pivot)
        equations[k] = pivot
    truth = equations[:, -1].astype(float)
    digits = [-np.log10(max(np.abs(found[0] / truth - 1).max(), 1e-15)) for found in (mine, stats)]
    row = faster(f"The same, ill-conditioned: degree {degree}, 1e6 rows", "statsmodels", ours, theirs, 1)
    result = f"{row.result}; {digits[0]:.1f} correct digits against {max(digits[1], 0):.1f}"
    return Row(row.work, row.beside, result, "1x, and more digits", row.met and digits[0] > digits[1])


def lasso(size, x, y, repeats=3, tolerance=0.01):
    """LassoCV is given standardised rows. It does not rescale inside each fold, as ours does."""
    table, z = table_of(x, y), (x - x.mean(axis=0)) / x.std(axis=0)
    strengths, folds = fit(table, penalty="lasso").path.strengths, PredefinedSplit(fold_numbers(len(y)))
    (ours, theirs), (analysis, model) = best_of(
        lambda: fit(unseen(table), penalty="lasso"),
        lambda: LassoCV(alphas=strengths, cv=folds).fit(z, y),
        repeats=repeats,
    )
    agree(analysis.path.validated_rmse, np.sqrt(model.mse_path_.mean(axis=1)), tolerance)
    return faster(f"Cross-validated lasso, {size}", "`LassoCV`, same folds and strengths", ours, theirs, 3)
