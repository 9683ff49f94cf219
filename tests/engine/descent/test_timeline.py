"""Rewinding, branching and racing, against gradient descent written out in NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.descent.timeline import Timeline

X, Y = np.array([[1, 0.0], [1, 1], [1, 2], [1, 4]]), np.array([1.0, 2, 6, 8.5])
SLOW = DescentSettings(scaling="none", alpha=0.01)
FAST = replace(SLOW, alpha=0.1)


def by_hand(*rates):
    theta = np.zeros(2)
    for rate in rates:
        theta -= rate * X.T @ (X @ theta - Y) / len(Y)
    return approx(theta)


@pytest.fixture
def play():
    analysis = analyse(Table.from_columns({"x": X[:, 1], "y": Y}))

    def play(timeline, steps):
        timeline = timeline if timeline.histories else timeline.begun(analysis.objective)
        timeline.record([history.run.advance(steps) for history in timeline.histories])
        return timeline

    return play


@pytest.fixture
def ten(play):
    return play(Timeline(settings=SLOW), 10)


def test_rewinding_forgets_nothing_until_descent_goes_on(ten, play):
    rewound = ten.rewound(3)
    assert (rewound.step, rewound.last_step, rewound.fit.coefficients) == (3, 10, by_hand(*[0.01] * 3))
    assert (ten.step, ten.rewound(-5).step, rewound.rewound(10).cursor) == (10, 0, None)
    resumed = play(rewound.cut_at_cursor(), 2)
    assert resumed.history.trace.steps.numbers.tolist() == [0, 1, 2, 3, 4, 5]
    assert resumed.fit.coefficients == by_hand(*[0.01] * 5)


def test_a_setting_changed_while_rewound_branches_and_another_starts_from_the_same_fork(ten, play):
    branch = play(ten.rewound(2).with_settings(FAST), 3)
    assert (branch.step, branch.fit.coefficients) == (5, by_hand(0.01, 0.01, 0.1, 0.1, 0.1))
    again = play(branch.with_settings(replace(SLOW, alpha=0.2)), 1)
    assert (again.step, again.fit.coefficients) == (3, by_hand(0.01, 0.01, 0.2))
    assert [old.last_step for old in again.branches] == [10]


def test_going_on_from_before_the_fork_returns_to_the_parent(ten, play):
    back = play(play(ten.rewound(4).with_settings(FAST), 3).rewound(1).cut_at_cursor(), 1)
    assert (back.branches, back.step, back.fit.coefficients) == ((), 2, by_hand(0.01, 0.01))


def test_new_settings_take_over_a_run_unless_they_limit_its_steps(ten, play):
    taken_over = play(ten.with_settings(FAST), 1)
    assert taken_over.fit.coefficients == by_hand(*[0.01] * 10, 0.1)
    assert (taken_over.history.label, [old.last_step for old in taken_over.earlier]) == ("setting changed", [10])
    limited = play(taken_over.with_settings(replace(FAST, steps=2)), 5)
    assert (limited.earlier, limited.ended, limited.fit.coefficients) == ((), True, by_hand(0.1, 0.1))


def test_only_the_last_three_earlier_runs_are_kept(ten, play):
    timeline = ten
    for steps in range(1, 6):
        timeline = play(timeline.from_coefficients(np.ones(2), "set by hand"), steps)
    assert [old.last_step for old in timeline.earlier] == [2, 3, 4]
    assert timeline.from_zero().earlier == ()


def test_a_race_starts_from_zero_and_a_new_setting_ends_it(ten, play):
    race = play(ten.racing([("slow", SLOW), ("fast", FAST)]), 2)
    assert [each.run.fit.coefficients for each in race.histories] == [by_hand(0.01, 0.01), by_hand(0.1, 0.1)]
    assert replace(race, focus=1).rewound(1).fit.coefficients == by_hand(0.1)
    single = play(race.with_settings(FAST), 1)
    assert (single.entrants, single.fit.coefficients) == ([], by_hand(0.1))


def test_a_copy_and_its_original_leave_each_other_alone(ten, play):
    whole, frame = ten.copy(), ten.copy(until=4)
    assert ten.last_step == 10
    play(ten.rewound(1).cut_at_cursor(), 1)
    assert (whole.last_step, len(whole.history.trace.steps)) == (10, 11)
    assert frame.fit.coefficients == by_hand(*[0.01] * 4)
