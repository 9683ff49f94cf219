"""Wide models that plain doubles cannot fit, against the same models in 80-digit arithmetic."""

import numpy as np
import pytest

from engine import Table, fit
from engine.model.least_squares import cholesky


def nearly_dependent(noise, mean=0.0):
    def columns(x, random):
        x += mean
        x[:, 9] = x[:, 0] - 3 * x[:, 4] + noise * random.normal(size=len(x))

    return columns


def all_alike(x, random):
    x[:] = 1e-4 * x + random.normal(size=(len(x), 1))


def with_every_fault(x, random):
    x[:, 2], x[:, 3] = 7, 0
    x[:, 5] = x[:, 1] + 1e-9 * x[:, 5]
    x[:, 8] = x[:, 0] / 3
    x *= 10.0 ** random.integers(-30, 30, x.shape[1])


def one_stands_in_for_another(x, random):
    """Doubles take the first for dependent, and so keep the second, which is."""
    x[:, 6] = x[:, 0] + 1e-8 * x[:, 6]
    x[:, 7] = (x[:, 6] - x[:, 0]) * 2.0**27


def far_from_zero(x, random):
    x += 40


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"weights": "w"}], ids=str)
@pytest.mark.parametrize("noise", [1, 0])
@pytest.mark.parametrize(
    ("spoil", "degree"),
    [
        (nearly_dependent(1e-4), 1),
        (nearly_dependent(1e-8, 1000), 1),
        (nearly_dependent(1e-12), 1),
        (all_alike, 1),
        (one_stands_in_for_another, 1),
        (with_every_fault, 1),
        (far_from_zero, 4),
    ],
)
def test_a_wide_model_keeps_its_digits_without_decimals(monkeypatch, spoil, degree, noise, options):
    random = np.random.default_rng(1)
    x = random.normal(size=(2500, 24 // degree))
    spoil(x, random)
    y = x / np.maximum(np.abs(x).max(axis=0), 1e-99) @ random.normal(size=len(x.T)) + noise * random.normal(size=len(x))
    features = {f"x{j}": column for j, column in enumerate(x.T)}
    table = Table.from_columns({**features, "w": random.uniform(0.1, 9, len(x)), "y": y})
    options = {"features": list(features), "degree": degree, **options}
    exact = fit(table, **options)

    monkeypatch.setattr(cholesky, "_WIDE", 0)
    monkeypatch.delattr(cholesky, "exact_gram")
    refined = fit(table, **options)

    ours, theirs = refined.fit, exact.fit
    sizes = np.maximum(theirs.moments.sizes, 1e-99)
    assert ours.factorisation.dependencies == theirs.factorisation.dependencies
    largest = np.abs(theirs.coefficients * sizes).max()
    np.testing.assert_allclose(ours.coefficients * sizes, theirs.coefficients * sizes, 1e-11, 1e-13 * largest)
    np.testing.assert_allclose(refined.std_errors, exact.std_errors, 1e-11)
    np.testing.assert_allclose(ours.factorisation.factor / sizes, theirs.factorisation.factor / sizes, 0, 1e-11)
    assert refined.fit.r_squared == pytest.approx(exact.fit.r_squared, rel=1e-11)
