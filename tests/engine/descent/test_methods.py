import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine import Table, descend, fit, read_table
from engine.analysis.coach import verdict
from engine.descent import races
from engine.descent.history import RunHistory
from engine.descent.methods import METHODS
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.descent.step_estimate import estimate_steps
from engine.output.worked_solution import exact_working
from engine.output.worked_step import step_working
from engine.problems import Refusal
from engine.project.edits import edit_for
from engine.project.project import Project
from resources import SAMPLES

seeds = st.integers(0, 2**32)


def problem(seed, rows=22, width=3):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, width)) + random.normal(size=(rows, 1)) * random.integers(3)) * 10 ** random.uniform(
        -1, 1, width
    )
    y, w = x / x.std(axis=0) @ random.normal(size=width) + random.normal(3, 1, rows), random.uniform(0.5, 2, rows)
    return Table.from_columns({**{f"x{j}": x[:, j] for j in range(width)}, "w": w, "y": y}), x, y, w


def begin(table, **settings):
    settings = DescentSettings(**settings)
    return Run.begin(fit(table).objective(settings.scaling), settings)


def plain_descent(method, z, y, ridge, lasso, rate, steps):
    """Each method as its textbook has it, on the rows themselves."""
    m, theta = len(y), np.zeros(z.shape[1])
    penalised = np.arange(len(theta)) > 0
    velocity, first, second, direction, previous, batches, epoch = 0 * theta, 0, 0, 0, None, [], 0

    def gradient(at, rows=slice(None), size=m):
        return (z[rows].T @ (z[rows] @ at - y[rows]) + len(y[rows]) * ridge * penalised * at) / size

    def soft(at, alpha):
        return np.sign(at) * np.maximum(np.abs(at) - alpha * lasso * penalised, 0)

    for t in range(1, steps + 1):
        alpha = rate(t)
        if method == "batch":
            theta = soft(theta - alpha * gradient(theta), alpha)
        elif method in ("minibatch", "stochastic"):
            size = 5 if method == "minibatch" else 1
            if not batches:
                order, epoch = np.random.default_rng([7, epoch]).permutation(m), epoch + 1
                batches = [order[start : start + size] for start in range(0, m, size)]
            theta = theta - alpha * gradient(theta, batches.pop(0), size)
        elif method == "momentum":
            velocity = 0.8 * velocity + gradient(theta)
            theta = theta - alpha * velocity
        elif method == "nesterov":
            ahead = theta + 0.8 * velocity
            moved = soft(ahead - alpha * gradient(ahead), alpha)
            theta, velocity = moved, moved - theta
        elif method == "adam":
            first, second = 0.9 * first + 0.1 * gradient(theta), 0.999 * second + 0.001 * gradient(theta) ** 2
            theta = theta - alpha * (first / (1 - 0.9**t)) / (np.sqrt(second / (1 - 0.999**t)) + 1e-8)
        elif method == "conjugate":
            residual = -gradient(theta)
            direction = residual + (0 if previous is None else residual @ residual / (previous @ previous)) * direction
            curvature = np.mean((z @ direction) ** 2) + ridge * (penalised * direction) @ direction
            theta, previous = theta + residual @ residual / curvature * direction, residual
        yield np.mean((z @ theta - y) ** 2) / 2 + ridge * theta[1:] @ theta[1:] / 2 + lasso * np.abs(theta[1:]).sum()


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
@pytest.mark.parametrize("method", METHODS)
def test_every_optimiser_matches_a_plain_one_step_for_step(method, penalty):
    table, x, y, _w = problem(1)
    steps, rate = 4 if method == "conjugate" else 150, "decaying" if method in ("batch", "stochastic") else "constant"
    options = {"features": ["x0", "x1", "x2"], "method": method, "penalty": penalty, "strength": 0.1, "rate": rate}
    options |= {"alpha": 0.05, "momentum": 0.8, "batch_size": 5, "seed": 7, "steps": steps, "stop": "never"}
    if penalty == "lasso" and method not in ("batch", "nesterov"):
        with pytest.raises(Refusal, match="only batch and Nesterov"):
            descend(table, **options)
        return
    result = descend(table, **options)
    z, half_life = np.column_stack([np.ones(len(y)), (x - x.mean(axis=0)) / x.std(axis=0)]), result.run.setup.half_life
    ridge, lasso = 0.1 * (penalty == "ridge"), 0.1 * (penalty == "lasso")
    expected = plain_descent(method, z, y, ridge, lasso, lambda t: 0.05 / (1 + (t - 1) / half_life), steps)
    assert result.costs == approx(list(expected), rel=1e-9)


@given(seeds, st.sampled_from(["none", "max", "range", "sample"]), st.sampled_from(["none", "ridge"]), st.booleans())
def test_gradients_match_finite_differences_of_the_cost_on_the_rows(seed, scaling, penalty, intercept):
    table, x, y, w = problem(seed)
    objective = fit(table, weights="w", penalty=penalty, strength=0.3, intercept=intercept).objective(scaling)
    deviations = np.sqrt(np.average((x - np.average(x, 0, w) * intercept) ** 2, 0, w))

    def cost(theta):
        b = objective.coefficients(theta)
        misses = x @ b[intercept:] + b[0] * intercept - y
        return (
            np.average(misses**2, weights=w) / 2
            + 0.15 * (penalty == "ridge") * ((b[intercept:] * deviations) ** 2).sum()
        )

    theta = np.random.default_rng(seed).normal(size=3 + intercept)
    differences = [(cost(theta + move) - cost(theta - move)) / 2e-3 for move in 1e-3 * np.eye(len(theta))]
    assert objective.gradient(theta) == approx(differences, rel=1e-6, abs=1e-7)
    assert objective.least_cost + objective.gaps(theta) == approx(cost(theta))


@pytest.mark.parametrize("method", METHODS)
def test_the_default_settings_converge(method):
    for seed in range(6):
        table = problem(seed, width=1 + seed % 3)[0]
        result, exact = descend(table, method=method, steps=5000), fit(table).fit
        assert result.run.fit.rmse < 1.01 * exact.rmse
        assert result.status == "converged" or METHODS[method].rows


def test_a_noisy_method_is_not_called_converged():
    result = descend(problem(2)[0], method="stochastic", rate="constant", steps=20_000)
    assert result.status == "step_limit"
    assert verdict(result.run).remedies[0].label == "Let the rate decay"


@given(seeds, st.sampled_from(["max", "range", "standard"]), st.floats(-1.5, 0.5))
def test_the_coach_predicts_steps_and_divergence(seed, scaling, log_share):
    table = problem(seed)[0]
    run = begin(table, scaling=scaling, alpha=fit(table).objective(scaling).alpha_limit * 10**log_share * 1.0001)
    predicted, ended = estimate_steps(run.setup), run.ended()
    assert predicted.diverges == (ended.status == "diverged")
    if ended.status == "converged":
        assert predicted.steps == approx(ended.step, rel=0.1)
    elif ended.status == "step_limit":
        assert predicted.steps > ended.step


@pytest.mark.parametrize(
    ("sample", "scaling", "cause", "cut"),
    [("blog_traffic.csv", "standard", "correlated", 100), ("made_up_house_prices.csv", "max", "unequal size", 5)],
)
def test_a_slow_run_that_converged_gets_a_cause_and_a_remedy(sample, scaling, cause, cut):
    table = read_table(SAMPLES / sample)
    slow = begin(table, scaling=scaling).ended()
    advice = verdict(slow)
    assert cause in advice.message
    assert (
        begin(table, **vars(edit_for(advice.remedies[0]).apply(Project(table))[0].descent)).ended().step
        < slow.step / cut
    )


def test_only_the_highest_rate_of_the_ladder_diverges():
    table = read_table(SAMPLES / "made_up_house_prices.csv")
    ladder = races.ladder(begin(table).setup)
    assert [settings.alpha for _name, settings in ladder] == [0.01, 0.03, 0.1, 0.3, 1, 3]
    assert [begin(table, **vars(settings)).ended().status for _name, settings in ladder] == ["converged"] * 5 + [
        "diverged"
    ]


@pytest.mark.parametrize("method", ["momentum", "adam", "minibatch"])
def test_going_on_from_a_rewound_step_repeats_the_run(method):
    history = RunHistory(begin(problem(3)[0], method=method, stop="never"))
    history.record(*history.run.advance(60))
    first = history.run.theta
    history.cut_at(17)
    history.record(*history.run.advance(43))
    assert history.run.theta == approx(first, rel=1e-12)
    assert history.trace.steps.numbers.tolist() == list(range(61))


def text_of(markup):
    return re.sub("<[^>]*>", "", markup).replace("&nbsp;", " ")


def test_the_working_is_what_a_student_gets_by_hand():
    table = Table.from_columns({"x<b>": [1, 2, 3], "y": [2, 4, 9]})
    run = begin(table, scaling="none", alpha=0.1)
    markup = step_working(run, 6)
    assert "x&lt;b&gt;" in markup
    for written in (
        "101 / (2 × 3) = 16.8333",
        "−15 / 3 = −5",
        "−37 / 3 = −12.3333",
        "θ1 := 0 − 0.1 × (−12.3333) = 1.23333",
    ):
        assert written in text_of(markup)
    analysis = fit(table)
    exact = text_of(exact_working(analysis.design, analysis.fit, 6))
    assert "2.33333 / 0.666667 = 3.5" in exact
    assert "5 − 3.5 × 2 = −2" in exact


@pytest.mark.parametrize("method", METHODS)
def test_the_written_update_is_the_next_step(method):
    run = begin(problem(4)[0], method=method).advance(2)[0]
    updates = re.findall(r"θ<sub>\d</sub> := .*?<b><nobr>(.*?)</nobr>", step_working(run, 10))
    assert [float(text.replace("−", "-")) for text in updates] == approx(run.advance(1)[0].theta)
