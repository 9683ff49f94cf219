"""What becomes of the analysis and the descent on show when the table is edited."""

from dataclasses import replace

import pytest
from pytest import approx

from engine import background
from engine.analysis.analysis import analyse
from engine.analysis.preparation import is_ready, prepare_descents
from engine.analysis.snapshot import Snapshot
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.descent.timeline import Timeline
from engine.problems import Problem

X, Y = [0.0, 1, 2, 4], [1.0, 2, 6, 8.5]
SETTINGS = DescentSettings(scaling="none", alpha=0.01)
AFTER_ONE_STEP = approx([0.01 * 17.5 / 4, 0.01 * 48 / 4])
"""α · Xᵀy / m."""


def fitted(x=X, y=Y):
    return analyse(Table.from_columns({"x": x, "y": y}))


@pytest.fixture
def snapshot():
    analysis = fitted()
    timeline = Timeline(settings=SETTINGS).begun(analysis.objective)
    timeline.record([timeline.run.advance(1)])
    return Snapshot(analysis, timeline, speed=30)


def test_the_old_analysis_stays_on_show_during_an_edit_but_is_not_current(snapshot):
    editing = snapshot.after_edit()
    assert (editing.analysis, editing.current, editing.timeline.step) == (snapshot.analysis, None, 1)
    assert snapshot.current is snapshot.analysis


def test_descent_starts_again_from_its_coefficients_when_the_data_change(snapshot):
    after = snapshot.after_edit().with_analysis(new := fitted(y=[1.0, 2, 6, 20]), frozenset())
    timeline = after.timeline.begun(new.objective)
    assert (after.current, after.speed, timeline.step, timeline.history.label) == (new, 30, 0, "data changed")
    assert timeline.fit.coefficients == AFTER_ONE_STEP


def test_a_row_to_forecast_does_not_interrupt_descent(snapshot):
    new = fitted([*X, 9], [*Y, float("nan")])
    timeline = snapshot.after_edit().with_analysis(new, frozenset()).timeline
    assert (timeline.step, timeline.earlier, timeline.fit.coefficients) == (1, (), AFTER_ONE_STEP)
    assert timeline.run.objective is new.objective("none")


def test_a_refusal_leaves_no_descent_and_keeps_its_settings(snapshot):
    refused = snapshot.after_edit().refused(Problem("no_data", ""))
    assert (refused.analysis, refused.timeline.run, refused.running) == (None, None, False)
    assert (refused.timeline.settings, refused.after_edit().refusal) == (SETTINGS, None)


def test_a_large_descent_is_ready_only_for_what_was_prepared(monkeypatch):
    analysis, sampling = fitted(), replace(SETTINGS, method="stochastic")
    assert is_ready(analysis, sampling, frozenset())
    monkeypatch.setattr(background, "QUICK_CELLS", 0)
    asked = SETTINGS, sampling, replace(SETTINGS, scaling="range")
    assert [is_ready(analysis, each, prepare_descents(analysis, SETTINGS)) for each in asked] == [True, False, False]
    assert [is_ready(analysis, each, prepare_descents(analysis, sampling)) for each in asked] == [True, True, False]
