"""The lasso with so many active terms that it updates a factor."""

import numpy as np
import pytest

from engine import Table, fit


@pytest.mark.parametrize("kind", ["independent", "dependent", "nearly dependent", "more columns than rows"])
def test_the_whole_path_meets_the_conditions_of_an_optimum(kind):
    random = np.random.default_rng(5)
    x = random.normal(size=(80 if kind == "more columns than rows" else 200, 100))
    if "dependent" in kind.split():
        x[:, 70:] = x[:, :30] + x[:, 10:40] * (np.arange(30) % 2)
        x += (kind == "nearly dependent") * 1e-6 * random.normal(size=x.shape)
    y = x @ random.normal(size=100) + random.normal(size=len(x))
    path = fit(Table.from_columns({**{f"x{j}": each for j, each in enumerate(x.T)}, "y": y}), penalty="lasso").path
    slopes, strengths = path.coefficients[:, 1:], path.strengths[:, None]
    descent = (y - path.coefficients[:, :1] - slopes @ x.T) @ ((x - x.mean(axis=0)) / x.std(axis=0)) / len(y)
    assert np.count_nonzero(slopes[-1]) > 60
    assert (np.abs(descent) <= strengths + 1e-8).all()
    assert np.abs(descent - strengths * np.sign(slopes))[slopes != 0].max() < 1e-8
