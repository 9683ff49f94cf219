"""A search in so few days that their weekdays are nearly all different."""

import numpy as np
import pytest

from engine.python import interface


@pytest.mark.parametrize("count", [8, 9, 10, 12])
def test_the_search_goes_on_without_the_weekday(count):
    random = np.random.default_rng(count)
    x = random.uniform(1, 9, count)
    data = {"day": np.datetime64("2015-01-01") + np.arange(count), "x": x, "y": 3 * x + random.normal(0, 0.1, count)}
    model = interface.fit(data, target="y", suggest=True)
    assert model.estimates[model.terms.index("x")] == pytest.approx(3, abs=0.2)
