"""Correct digits on NIST's certified regressions, and how often the findings cry wolf."""

import json
import warnings
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from engine import fit, read_table
from engine.analysis.findings import findings
from engine.problems import Refusal

from ..engine.analysis.test_family_findings import healthy_fit
from ..engine.analysis.test_findings import healthy, healthy_fit_with_a_date_and_categories
from .measure import Row

NIST = Path(__file__).resolve().parents[3] / "shared" / "reference" / "nist"


def digits(estimates, certified):
    """Of the worst coefficient. The certified values have 15."""
    error = np.max(np.abs(estimates / certified - 1))
    return float(np.clip(-np.log10(max(error, 1e-15)), 0, 15)) + 0.0


def rows():
    if NIST.is_dir():
        for name, known in json.loads((NIST / "certified.json").read_text("utf-8")).items():
            yield nist(name, known)
    else:
        yield Row("NIST", "", "skipped: the certified data is not beside the project")
    kinds = {
        "numbers": lambda *arguments: fit(healthy(*arguments)),
        "with a date and categories": healthy_fit_with_a_date_and_categories,
    }
    for (kind, simulate), (count, width) in product(kinds.items(), [(8, 2), (15, 1), (30, 3), (200, 5), (2000, 10)]):
        random = np.random.default_rng([count, 1])
        rate = np.mean([bool(findings(simulate(random, count, width))) for _ in range(2000)])
        name = f"Findings on 2,000 healthy datasets, {count:,} × {width}, {kind}"
        yield Row(name, "", f"{rate:.1%} raise any", "under 10%", rate < 0.1)
    for family, (count, width) in product(("logistic", "poisson"), [(30, 1), (100, 2), (300, 5), (2000, 3)]):
        random, alarms = np.random.default_rng(count), []
        for _ in range(500):
            with suppress(Refusal):
                codes = {problem.code for problem in findings(healthy_fit(random, family, count, width))}
                alarms.append(bool(codes - {"few_events", "rare_outcome"}))
        name, rate = f"Findings on 500 healthy datasets, {count:,} × {width}, {family}", np.mean(alarms)
        yield Row(name, "", f"{rate:.1%} raise any", "under 10%", rate < 0.1)


def nist(name, known):
    table, certified, intercept = (
        read_table(NIST / known["file"]),
        np.array(known["estimates"], float),
        known["intercept"],
    )
    ours = digits(
        fit(table, **{key: known[key] for key in ("target", "features", "degree", "intercept")}).estimates, certified
    )
    x = np.column_stack(
        [table.named(each).values ** (k + 1) for each in known["features"] for k in range(known["degree"])]
    )
    y, design = table.named("y").values, sm.add_constant(x) if intercept else x
    with warnings.catch_warnings(action="ignore"):
        model = LinearRegression(fit_intercept=intercept).fit(x, y)
        peers = (
            np.linalg.lstsq(design, y)[0],
            sm.OLS(y, design).fit().params,
            np.append(model.intercept_, model.coef_)[not intercept :],
        )
    theirs = ", ".join(f"{digits(estimates, certified):.1f}" for estimates in peers)
    return Row(
        f"NIST {name}", "`lstsq`, statsmodels, scikit-learn", f"{ours:.1f} digits against {theirs}", "13", ours >= 13
    )
