import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication
from pytest import approx

from engine import descend, read_table

LEFT = Qt.MouseButton.LeftButton


def drag_to_step(user, step):
    canvas = user.window.cost.canvas
    spot = canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(np.log10(step), 3)))
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=spot + QPoint(60, 0))
    user.qtbot.mouseMove(canvas.viewport(), spot)
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=spot)
    user.wait()


def test_dragging_along_the_cost_curve_rewinds(user, qtbot):
    window, table = user.window, user.window.document.table
    drag_to_step(user, 3)
    assert user.plane() == approx(descend(table, steps=3).estimates)
    assert window.equation.text() == window.session.snapshot.current.equation(descend(table, steps=3).run.fit)
    qtbot.keyClick(window.cost.canvas, Qt.Key.Key_Right)
    assert user.plane() == approx(descend(table, steps=4).estimates)
    user.press_button("Run")
    user.wait()
    assert window.playback.timeline.step == descend(table).steps


def test_a_setting_changed_at_a_rewound_step_branches_and_keeps_the_old_curve(user):
    playback = user.window.playback
    old = playback.timeline.history.trace.steps.costs.copy()
    drag_to_step(user, 3)
    user.type_into_field(user.window.toolbar.alpha, "0.9")
    user.wait()
    assert playback.timeline.history.trace.steps.costs[0] == approx(old[3])
    assert playback.timeline.branches[0].trace.steps.costs == approx(old)
    assert np.nanmax(user.window.cost.past.getData()[1]) == approx(np.log10(old[0]))
    user.choose(user.window.toolbar.method, "momentum")
    user.wait()
    assert (
        playback.timeline.history.offset,
        playback.timeline.history.trace.steps.costs[0],
        len(playback.timeline.branches),
    ) == (
        3,
        approx(old[3]),
        1,
    )
    drag_to_step(user, 1)
    assert playback.timeline.run.cost == approx(old[1])


@pytest.mark.parametrize(("preset", "count"), [("Ladder", 6), ("Scalings", 5), ("All Opt", 7)])
def test_one_click_races_in_lockstep(user, preset, count):
    window, spreads = user.window, []
    page = window.views.open("race")
    window.document.change_descent(steps=900)
    window.playback.moved.connect(
        lambda: spreads.append({t.run.step for t in window.playback.timeline.histories if not t.run.status})
    )
    user.press_button(preset)
    user.wait()
    assert max(map(len, spreads)) == 1
    rows = page.standings.tables.table.rows
    expected = [
        descend(window.document.table, **vars(settings)).steps for _name, settings in window.playback.timeline.entrants
    ]
    assert [row[2] for row in rows] == expected
    assert sum(curve.isVisible() for curve in window.cost.curves) == len(rows) == count
    page.standings.selectRow(1)
    chosen = window.playback.timeline.entrants[1][1]
    user.press_button("Use Selected")
    assert (window.document.project.descent, len(window.playback.timeline.histories)) == (chosen, 1)


def test_a_race_of_ones_own_settings_and_its_trace(user, dialogs, tmp_path):
    user.window.views.open("race")
    user.press_button("Add Current")
    user.choose(user.window.toolbar.method, "conjugate")
    user.press_button("Add Current")
    user.wait()
    dialogs.path = tmp_path / "trace.csv"
    user.trigger("export_trace")
    user.wait()
    trace, batch = read_table(dialogs.path), descend(user.window.document.table)
    assert trace.named("cost").values[1 : batch.steps + 1] == approx(batch.costs)
    assert trace.named("coefficient users").values[-1] == approx(0.66562, abs=1e-5)
    assert "conjugate" in trace.named("run").text(len(trace) - 1)


def test_the_dial_shows_zones_and_the_run_follows_as_it_is_dragged(user, qtbot):
    page = user.window.views.open("coach")
    user.wait()
    assert (page.dial.zone, page.step_estimate.text()) == ("good", "At this rate: about 7,400 steps.")
    spot = QPoint(int(0.9 * page.dial.width()), page.dial.height() // 2)
    qtbot.mousePress(page.dial, LEFT, pos=spot)
    user.wait()
    assert (page.dial.zone, page.step_estimate.text()) == ("diverging", "At this rate: it diverges.")
    assert user.window.playback.timeline.run.status == "diverged"
    qtbot.mouseRelease(page.dial, LEFT, pos=spot)
    user.wait()
    user.press_button("Use α")
    user.wait()
    assert page.dial.zone == "good"


def test_a_method_that_cannot_do_the_lasso_says_so(user):
    user.window.document.change_model(penalty="lasso", strength=1.0)
    user.choose(user.window.toolbar.method, "Adam")
    user.wait()
    user.press_button("Use Nesterov")
    user.wait()
    assert user.window.playback.timeline.run.status == "converged"


def run_course(start, path, scaling, steps, forecast):
    user = start(path)
    user.press_button("+ row")
    row = len(user.window.document.table) - 1
    for column, text in enumerate(forecast):
        user.type_into_cell(row, column, text)
    user.window.views.open("coach")
    user.choose(user.window.toolbar.scaling, scaling)
    user.type_into_field(user.window.toolbar.alpha, "0.01")
    user.type_into_field(user.window.toolbar.steps, str(steps))
    user.press_button("Reset")
    user.wait()
    first_cost = user.window.playback.timeline.run.cost
    user.press_button("Run")
    user.wait()
    page = user.window.views.open("working")
    user.choose(page.digits, "12")
    return user, first_cost, page.text.toPlainText(), user.window.model.coefficients.tables.table.rows[-1][1:]


def test_the_course_exercises_can_be_reproduced(start, reference):
    first, second = list(json.loads((reference / "course/expected.json").read_text("utf-8")).values())[1:]
    user, cost, working, (forecast, _exact) = run_course(
        start, reference / "course/ex1data1.txt", "unscaled", 1500, ["3.5"]
    )
    assert cost == approx(first["cost_at_theta_0_0"]["published"])
    assert user.plane() == approx(first["gradient_descent"]["theta"]["published"], abs=1e-6)
    assert forecast * 10_000 == approx(first["gradient_descent"]["prediction_at_3.5_times_10000"]["published"])
    user.window.playback.set_coefficients(np.array([-1.0, 2]))
    assert user.window.playback.timeline.run.cost == approx(first["cost_at_theta_minus1_2"]["published"])

    user, cost, working, forecasts = run_course(start, reference / "course/ex1data2.txt", "sample", 400, ["1650", "3"])
    assert f"{second['gradient_descent']['theta']['published'][0]}" in working
    assert forecasts == approx(
        [second[key]["prediction_1650_3"]["published"] for key in ("gradient_descent", "normal_equation")]
    )


def test_a_row_to_forecast_leaves_a_stopped_descent_where_it_is(user):
    user.window.document.change_descent(steps=30)
    user.wait()
    before = user.plane()
    user.press_button("+ row")
    user.type_into_cell(8, 0, "100")
    user.type_into_cell(8, 1, "300")
    user.wait()
    assert (user.plane(), user.window.playback.timeline.step) == (approx(before, rel=1e-12), 30)
    assert user.window.playback.timeline.run.objective.design is user.window.session.snapshot.current.design


def test_a_plot_offers_its_image(user):
    canvas = user.window.cost.canvas
    QApplication.sendEvent(
        canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(90, 40), QPoint(90, 40))
    )
    menu = QApplication.activePopupWidget()
    assert [item.objectName() for item in menu.actions()] == ["save_image", "copy_image"]
    menu.close()
