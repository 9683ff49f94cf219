"""Steps on samples of the rows, taken many at once, against the same steps taken one by one."""

import numpy as np
import pytest

from engine import Table, fit
from engine.descent.run import Run
from engine.descent.settings import DescentSettings


@pytest.mark.parametrize("options", [{}, {"penalty": "ridge", "strength": 0.3}, {"weights": "w"}], ids=str)
@pytest.mark.parametrize(("method", "size"), [("stochastic", None), ("minibatch", 7), ("minibatch", 200)])
def test_many_steps_at_once_pass_through_the_same_places(method, size, options):
    a, b, noise, w = np.random.default_rng(0).uniform(0.1, 1, (4, 450))
    table = Table.from_columns({"a": a, "b": b, "w": w, "y": 3 * a - b + noise})
    objective = fit(table, features=["a", "b"], **options).objective("standard")
    setup = Run.begin(objective, DescentSettings(method=method, batch_size=size)).setup
    done, states = 8000, [np.ones((1, 3))]
    for step in range(done, done + 301):
        states.append(setup.advance(states[-1], step, 1)[0])
    np.testing.assert_allclose(setup.advance(states[0], done, 301), states[1:], atol=1e-12)
