"""A large logistic descent stays out of the window's thread. The limit is lowered, so that 60 rows count as large."""

import threading

import numpy as np
import pytest
import statsmodels.api as sm

from engine import Table, background
from engine.descent import races
from engine.descent.scaled_rows import ScaledRows
from engine.model.design import Design
from engine.project.open import new_project


def test_no_page_or_command_of_the_lab_passes_over_the_rows(user, monkeypatch, qtbot):
    monkeypatch.setattr(background, "QUICK_CELLS", 0)
    a, b, noise = np.random.default_rng(0).normal(size=(3, 60))
    y, window, playback, passes = 1.0 * (a - b > 2 * noise), user.window, user.window.playback, []
    window.document.replace(new_project(Table.from_columns({"a": a, "b": b, "y": y})))
    user.wait()
    window.views.open("landscape")

    def watched(blocks):
        return lambda *arguments: passes.append(threading.current_thread()) or blocks(*arguments)

    for owner in (ScaledRows, Design):
        monkeypatch.setattr(owner, "blocks", watched(owner.blocks))
    for page, method in (("landscape", "nesterov"), ("coach", "conjugate"), ("working", "batch")):
        window.views.open(page)
        window.document.change_descent(method=method, scaling="range")
        user.wait()
    assert user.plane() == pytest.approx(sm.Logit(y, np.column_stack([a**0, a, b])).fit(disp=False).params, abs=1e-6)

    playback.set_coefficients(np.array([1.0, 0, 0]))
    assert playback.timeline.models[0].tolist() == [1, 0, 0]
    user.wait()
    playback.step_once()
    qtbot.waitUntil(lambda: playback.timeline.step == 1)
    assert playback.snapshot.paused and playback.timeline.run.setup.start[0] == 1
    window.views.open("race")
    playback.race(races.scalings(playback.timeline.run.setup)[2:])
    user.wait()
    assert [history.run.status for history in playback.timeline.histories] == ["converged"] * 3
    assert passes and threading.main_thread() not in passes
