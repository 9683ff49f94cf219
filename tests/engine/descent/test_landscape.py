from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine import Table, read_table
from engine.analysis.analysis import analyse
from engine.descent.history import RunHistory
from engine.descent.landscape import CostSurface, Frame, Landscape, by_weight, contours, path_of, segments
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from resources import SAMPLES


def rows(seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(2, 1, (30, 3)) * [1, 20, 0.1]
    return x, x @ [1, 0.2, 3] + random.normal(5, 1, 30)


def analysed(x, y, **model):
    table = Table.from_columns({**{f"x{k}": column for k, column in enumerate(x.T)}, "y": y})
    return analyse(table, replace(analyse(table).spec, **model))


def descended(analysis, scaling="standard", **settings):
    history = RunHistory(Run.begin(analysis.objective(scaling), DescentSettings(scaling=scaling, **settings)))
    for run, steps in history.run.to_the_end():
        history.record(run, steps)
    return history


@given(st.integers(0, 2**32), st.sampled_from(["none", "ridge", "lasso"]), st.booleans(), st.booleans())
def test_the_slice_is_the_cost_summed_over_the_rows(seed, penalty, standard, following):
    x, y = rows(seed)
    objective = analysed(x, y, penalty=penalty, strength=0.4).objective("standard" if standard else "none")
    z = np.column_stack([np.ones(30), (x - x.mean(axis=0)) / x.std(axis=0) if standard else x])

    def cost(theta):
        sizes = theta[1:] * z[:, 1:].std(axis=0)
        fine = {"none": 0, "ridge": sizes @ sizes / 2, "lasso": np.abs(sizes).sum()}[penalty]
        return ((z @ theta - y) ** 2).mean() / 2 + 0.4 * fine

    random = np.random.default_rng(seed)
    theta = random.normal(size=4) if following else objective.optimum.copy()
    landscape = Landscape(objective, (3, 1), theta.copy() if following else None)
    theta[[3, 1]] = point = random.normal(size=2) * 3
    assert landscape.gaps(*point) == approx(cost(theta) - cost(objective.optimum), rel=1e-7)


def test_scaling_turns_the_house_samples_canyon_into_a_bowl():
    analysis = analyse(read_table(SAMPLES / "made_up_house_prices.csv"))
    x = np.loadtxt(SAMPLES / "made_up_house_prices.csv", delimiter=",", skiprows=1)[:, [0, 3]]
    raw, scaled = analysis.objective("none"), analysis.objective("standard")
    assert by_weight(raw)[:2] == by_weight(scaled)[:2] == [1, 4]
    assert 1000 < Landscape(raw, (1, 4)).condition == approx(np.linalg.cond(x.T @ x))
    assert 2 > Landscape(scaled, (1, 4)).condition == approx(np.linalg.cond(np.corrcoef(x.T)))


def test_a_condition_number_of_1e12_is_measured_and_drawn():
    a, b = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1]])
    analysis = analysed(np.column_stack([a + 1e-6 * b, a - 1e-6 * b]), 2 * a + a * b)
    landscape = Landscape(analysis.objective("standard"), (1, 2))
    assert landscape.condition == approx(1e12, rel=1e-3)
    bands, _distances = contours(landscape.grid(Frame(tuple(landscape.optimum), (1, 1)), 101, 101))
    assert (bands.diagonal() == 0).all()
    assert bands[0, -1] == bands[-1, 0] == bands.max() > 10


def test_a_path_from_another_scaling_is_mapped_through_the_users_units():
    x, y = rows()
    analysis = analysed(x, y)
    path = path_of(descended(analysis, "none", alpha=1e-4, steps=5), analysis.objective("standard"))
    z, theta = np.column_stack([np.ones(30), x]), np.zeros(4)
    for _ in range(5):
        theta -= 1e-4 * z.T @ (z @ theta - y) / 30
    assert path.thetas[-1] == approx([theta[0] + theta[1:] @ x.mean(axis=0), *theta[1:] * x.std(axis=0)])


def test_a_long_path_is_short_and_ends_at_the_step_asked_for():
    history = descended(analysed(*rows()), "none", steps=60_000, stop="never")
    for until, last in ((None, 60_000), (31_234, 31_234), (0, 0)):
        numbers = path_of(history, history.run.objective, until).numbers
        assert (numbers[0], numbers[-1]) == (0, last)
        assert len(numbers) < 900


def test_a_branch_has_its_parents_path_up_to_the_fork():
    analysis = analysed(*rows())
    parent = descended(analysis, steps=10, alpha=0.1)
    run = Run.begin(parent.run.objective, DescentSettings(), parent.at(4).fit.coefficients)
    branch = RunHistory(run, "", parent, 4)
    branch.record(*run.advance(2))
    assert path_of(branch, run.objective).numbers.tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert path_of(branch, run.objective, 2).thetas[-1] == approx(parent.at(2).theta)


@pytest.mark.parametrize("alpha", [1e-9, 0.5, 3.0, 1e100])
def test_the_frame_holds_start_and_optimum_at_equal_units_however_the_run_ends(alpha):
    history = descended(analysed(*rows()), alpha=alpha, steps=200)
    landscape = Landscape(history.run.objective, (1, 2))
    paths = [path_of(history, landscape.objective)]
    bounds = landscape.bounds(paths)
    frame = landscape.frame(bounds, 1.5)
    start, best = frame.to_box(np.array([[0, 0], landscape.optimum]))
    assert frame.half[0] == approx(1.5 * frame.half[1])
    assert np.abs([start, best]).max() < 0.95
    assert np.linalg.norm(start - best) > 0.1
    assert landscape.bounds(paths, bounds) is bounds
    surface = CostSurface(landscape, bounds)
    assert surface.lifted(np.zeros((1, 2)))[0, 2] == approx(-1)
    assert surface.lifted(surface.frame.to_box(np.zeros((1, 2))))[0, 2] <= 1


def test_lines_are_cut_at_the_box():
    places = np.array([[-3, 0.5], [0, 0.5], [0, 0.5], [0, 1e150], [1e150, -1e150], [5, 5], [6, -5]])
    assert segments(places) == approx(np.array([[-1, 0.5], [0, 0.5], [0, 0.5], [0, 1]]))
