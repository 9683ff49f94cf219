import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine import Table, descend, fit, read_table
from engine.analysis.coach import shortfall
from engine.descent.trace import Steps, Trace
from engine.project.edits import edit_for
from engine.project.project import Project
from resources import SAMPLES


@pytest.fixture
def traffic():
    return read_table(SAMPLES / "blog_traffic.csv")


def scaled(x, scaling, intercept):
    centred = x - x.mean(axis=0) * intercept
    features = {
        "none": x,
        "max": x / np.abs(x).max(axis=0),
        "range": centred / np.ptp(x, axis=0),
        "standard": centred / np.sqrt((centred**2).sum(axis=0) / len(x)),
        "sample": centred / np.sqrt((centred**2).sum(axis=0) / (len(x) - 1)),
    }[scaling]
    return np.column_stack([np.ones(len(x)), features])[:, not intercept :]


@given(
    st.integers(0, 2**32),
    st.sampled_from(["none", "max", "range", "standard", "sample"]),
    st.booleans(),
    st.sampled_from([3, 700]),
    st.floats(0.05, 0.99),
)
def test_every_step_is_the_textbook_loops(seed, scaling, intercept, steps, share):
    random = np.random.default_rng(seed)
    x = random.normal(2, 1, (40, 3)) * [1, 20, 0.1]
    y = x @ random.normal(size=3) + random.normal(5, 1, 40)
    z = scaled(x, scaling, intercept)
    limit = 2 / np.linalg.eigvalsh(z.T @ z / 40)[-1]
    theta, costs = np.zeros(z.shape[1]), []
    for _ in range(steps):
        theta = theta - share * limit * z.T @ (z @ theta - y) / 40
        costs.append(((z @ theta - y) ** 2).sum() / 80)

    table = Table.from_columns({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y})
    result = descend(table, scaling=scaling, intercept=intercept, alpha=share * limit, steps=steps, stop="never")
    assert result.costs == approx(costs, rel=1e-9)
    assert scaled(x, "none", intercept) @ result.estimates == approx(z @ theta, abs=1e-8)
    assert result.run.objective.alpha_limit == approx(limit)


@pytest.mark.parametrize(
    ("size", "offset", "start"), [(1, 0, 0), (1e-9, 0, 0), (1e9, 0, 0), (1, 1e9, 0), (1, 0, 1.7e12)]
)
def test_convergence_is_free_of_units(size, offset, start):
    x, y = np.array([0.0, 1, 2, 4]), np.array([1.0, 3, 4, 9])
    result = descend(Table.from_columns({"x": start + x, "y": offset + size * y}))
    assert result.status == "converged"
    assert result.estimates[1] == approx(size * np.polyfit(x, y, 1)[0], rel=1e-6)


def test_a_flat_target_converges():
    result = descend(Table.from_columns({"x": [1, 2, 4], "y": [5, 5, 5]}), target="y", scaling="max")
    assert (result.status, result.estimates) == ("converged", approx([5, 0], abs=1e-6))


def test_small_steps_are_not_called_convergence(traffic):
    result = descend(traffic, scaling="none", stop="prediction")
    assert (result.status, result.steps) == ("stopped_by_rule", 1712)
    assert "not 7.683." in shortfall(result.run).message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scaling": "none"}, "unequal size"),
        ({"alpha": 1e-4, "steps": 500}, "too low"),
        ({"alpha": 1.002102, "steps": 500}, "zigzags"),
        ({"steps": 50}, "on its way"),
        ({"stop": "prediction"}, "small steps"),
        ({"alpha": 1.01}, "too high"),
        ({"alpha": 1.003, "steps": 20, "stop": "never"}, "too high"),
        ({"alpha": 1e300}, "too high"),
    ],
)
def test_a_run_that_falls_short_names_the_cause_and_its_remedy_works(traffic, options, cause):
    result = descend(traffic, **options)
    problem = shortfall(result.run)
    assert cause in problem.message
    assert np.isfinite(result.estimates).all()
    mended = edit_for(problem.remedies[0]).apply(Project(traffic))[0].descent
    again = descend(traffic, **vars(mended) | {"steps": 10**6})
    assert (again.status, again.estimates) == ("converged", approx(fit(traffic).estimates, rel=1e-5))


def test_the_trace_is_bounded_and_keeps_its_extremes():
    def block(numbers):
        costs = 1 / (1 + numbers) + 9.0 * (numbers == 777_777)
        return Steps(numbers, costs, costs, np.column_stack([numbers, costs])[:, None])

    trace = Trace(block(np.arange(1)))
    for start in range(1, 2_000_000, 8000):
        trace.extend(block(np.arange(start, start + 8000)))
    kept = trace.steps
    assert len(kept) <= 65_536
    assert {*range(100), 777_777, 2_000_000} <= set(kept.numbers.tolist())
    assert (np.diff(kept.numbers) > 0).all()
    assert (kept.thetas[:, 0] == kept.numbers).all()
