"""Where several of a model's options meet. The data is made up."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from engine import Table, fit
from engine.model.formula.writing import formula_of

ROWS = 400


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(5)
    a, b, w = random.uniform(1, 4, (3, ROWS))
    shop = random.integers(0, 10, ROWS)
    yes = random.random(ROWS) < 1 / (1 + np.exp(3 - a - 0.1 * shop))
    return {"a": a, "b": b, "w": w, "shop": 1.0 * shop, "yes": 1.0 * yes, "y": a * b + random.normal(size=ROWS)}


@pytest.mark.parametrize("options", [{}, {"no_intercept": True}, {"penalty": "ridge", "strength": 0.1}])
def test_all_pairs_with_a_spline_are_the_products_that_the_formula_shows(data, options):
    table = Table.from_columns(data)
    paired = fit(table, formula="y ~ spline(a, 3) + b + a:w", interactions=True, **options)
    for formula in ("y ~ spline(a, 3) + b + a:w + a:b", formula_of(table, paired.spec)):
        assert paired.estimates == approx(fit(table, formula=formula, **options).estimates)


def test_average_effects_with_many_levels_a_product_and_weights(data):
    analysis = fit(Table.from_columns(data), formula="yes ~ category(shop) + a + b + a:b", weights="w")

    def terms(a=data["a"], shop=data["shop"]):
        return np.column_stack([np.ones(ROWS), np.eye(10)[shop.astype(int), 1:], a, data["b"], a * data["b"]])

    expected = sm.GLM(data["yes"], terms(), sm.families.Binomial(), var_weights=data["w"]).fit(tol=1e-12)

    def difference(before, after):
        def mean(b):
            return np.average(1 / (1 + np.exp(-after @ b)) - 1 / (1 + np.exp(-before @ b)), weights=data["w"])

        gradient = np.array([mean(expected.params + 1e-20j * unit).imag / 1e-20 for unit in np.eye(13)])
        return np.array([mean(expected.params), np.sqrt(gradient @ expected.cov_params() @ gradient)])

    levels = [effect for effect in analysis.effects if effect.step == "levels"]
    assert len(levels) == 9
    for effect in levels:
        ends = (terms(shop=np.full(ROWS, level)) for level in (effect.start, effect.end))
        assert effect.probability == approx(difference(*ends) * [1, 1.959964], rel=1e-5)
    effect = next(effect for effect in analysis.effects if effect.feature.name == "a")
    assert effect.probability == approx(difference(terms(), terms(data["a"] + effect.end)) * [1, 1.959964], rel=1e-5)
    assert effect.marginal == approx(difference(terms(), terms(data["a"] + 1e-6)) / 1e-6, rel=1e-4)
