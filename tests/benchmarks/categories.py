"""A category of many levels, beside pyfixest, which absorbs it."""

import numpy as np
import pandas as pd
import pyfixest

from engine import Table

from .fitting import with_errors
from .measure import agree, best_of, faster, made_up


def rows(count=10**6, levels=500):
    x, y = made_up(count, 10)
    random = np.random.default_rng(1)
    sizes = random.lognormal(size=levels)
    shop = random.choice(levels, count, p=sizes / sizes.sum())
    columns = {f"x{j}": column for j, column in enumerate(x.T)}
    terms, names = " + ".join(columns), np.array([f"shop {k}" for k in range(levels)])
    columns |= {"shop": names[shop].tolist(), "y": y + random.normal(size=levels)[shop]}
    table, frame = Table.from_columns(columns), pd.DataFrame(columns)

    def absorbed(vcov):
        model = pyfixest.feols(f"y ~ {terms} | shop", frame, vcov=vcov, lean=True, copy_data=False)
        return model.coef().to_numpy(), model.se().to_numpy()

    for errors, options, vcov, target in [
        ("classic", {}, "iid", 3),
        ("clustered", {"cluster": "shop"}, {"CRV1": "shop"}, None),
    ]:
        (ours, theirs), (mine, other) = best_of(
            lambda options=options: with_errors(table, formula=f"y ~ {terms} + shop", **options),
            lambda vcov=vcov: absorbed(vcov),
            repeats=3,
        )
        agree([figures[1:11] for figures in mine], other, 1e-3)  # pyfixest does not count levels that are clusters.
        yield faster(f"1e6 × 10 and {levels} levels, {errors} errors", "pyfixest", ours, theirs, target)
