"""Logistic and Poisson regression with standard errors, beside statsmodels and glum."""

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor

from .fitting import with_errors
from .measure import agree, best_of, faster, made_up, table_of


def rows():
    (x, linear), random = made_up(10**6, 10), np.random.default_rng(1)
    eta = (linear - linear.mean()) / linear.std()
    yield beside_peers("Logistic", sm.Logit, "binomial", x, 1.0 * (random.logistic(size=len(eta)) < eta))
    yield beside_peers("Poisson", sm.Poisson, "poisson", x, 1.0 * random.poisson(np.exp(eta / 2)))


def beside_peers(name, model, distribution, x, y):
    table, design = table_of(x, y), sm.add_constant(x)

    def statsmodels_fit():
        result = model(y, design).fit(disp=False)
        return result.params, result.bse

    def glum_fit():
        result = GeneralizedLinearRegressor(family=distribution, alpha=0).fit(x, y)
        return np.append(result.intercept_, result.coef_), result.std_errors(x, y, robust=False, dispersion=1)

    (ours, *times), (mine, stats, glum) = best_of(
        lambda: with_errors(table, family=name.lower()), statsmodels_fit, glum_fit, repeats=3
    )
    agree(mine[0], stats[0])
    agree(mine, glum, 0.03)  # glum stops early, and only our Poisson errors allow for extra scatter.
    fast, slow = np.array(["statsmodels", "glum"])[np.argsort(times)]
    beside = f"{fast}, which is faster here than {slow}"
    return faster(f"{name} with standard errors, 1e6 × 10", beside, ours, min(times), 4)
