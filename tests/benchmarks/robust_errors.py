"""Whole fits with clustered and Newey–West errors."""

import numpy as np
import statsmodels.api as sm

from engine import Table

from .fitting import with_errors
from .measure import agree, best_of, faster, made_up


def rows():
    x, y = made_up(10**6, 10)
    firms, design = np.random.default_rng(0).integers(0, 1000, len(y)), sm.add_constant(x)
    features = {f"x{j}": column for j, column in enumerate(x.T)}
    table = Table.from_columns({**features, "firm": firms, "y": y})

    def beside_statsmodels(work, options, kind, keywords):
        def peer():
            result = sm.OLS(y, design).fit(cov_type=kind, cov_kwds=keywords)
            return result.params, result.bse

        times, answers = best_of(
            lambda: with_errors(table, target="y", features=list(features), **options), peer, repeats=3
        )
        agree(*answers)
        return faster(f"Fit with {work}, 1e6 × 10", "statsmodels", *times, 4)

    yield beside_statsmodels("errors in 1,000 clusters", {"cluster": "firm"}, "cluster", {"groups": firms})
    for lags in (4, 30):
        options, keywords = {"errors": "newey-west", "lags": lags}, {"maxlags": lags, "use_correction": True}
        yield beside_statsmodels(f"Newey–West errors to lag {lags}", options, "HAC", keywords)
