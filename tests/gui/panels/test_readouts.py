import numpy as np
from PySide6.QtGui import QColor
from pytest import approx

from engine.descent.timeline import FULL_SPEED
from gui.theme import colours


def colour_of(label):
    return label.palette().color(label.foregroundRole())


def test_an_unfinished_equation_says_so_and_gives_the_exact_one(user):
    equation = user.window.equation
    exact = equation.text()
    assert equation.caption.whole == "The exact answer"
    user.window.document.change_descent(steps=3)
    user.wait()
    assert equation.text() != exact
    assert colour_of(equation) == QColor(colours().current)
    assert equation.caption.whole == f"Descent stopped short. Exact: {exact.removeprefix('sessions = ')}"
    user.trigger("undo")
    user.wait()
    assert (equation.text(), equation.caption.whole) == (exact, "The exact answer")
    assert colour_of(equation) != QColor(colours().current)


def under_way(user):
    user.trigger("reset")
    for _ in range(5):
        user.trigger("step")


def test_a_step_limit_counts_from_zero_whenever_the_settings_were_changed(user):
    window = user.window
    for change in ({"scaling": "sample"}, {"steps": 400}, {"alpha": 0.01}):
        under_way(user)
        window.document.change_descent(**change)
    window.playback.set_speed(FULL_SPEED)
    user.trigger("run")
    user.wait()

    *features, y = (column.values for column in window.document.table.columns)
    x = np.column_stack([np.ones(len(y)), *((f - f.mean()) / f.std(ddof=1) for f in features)])
    theta = np.zeros(3)
    for _ in range(400):
        theta -= 0.01 * x.T @ (x @ theta - y) / len(y)
    assert (window.playback.timeline.step, window.playback.timeline.run.theta) == (400, approx(theta))
    assert not window.status.from_zero.isVisible()


def test_a_run_that_carried_on_says_so_and_offers_to_run_from_zero(user):
    window = user.window
    under_way(user)
    window.document.change_descent(alpha=0.3)
    user.trigger("run")
    user.wait()
    assert "steps since the last change" in window.status.whole
    user.press_button("Run from 0")
    user.wait()
    assert not window.playback.timeline.run.setup.start.any()
    assert window.status.whole.startswith("Converged") and "since" not in window.status.whole


def test_descent_is_spoken_of_only_in_the_views_that_have_it(user):
    views, status = user.window.views, user.window.status
    views.open("explain")
    assert status.whole == ""
    views.open("descent")
    assert status.whole.startswith("Converged")
