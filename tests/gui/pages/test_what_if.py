import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from engine.data.column import as_texts
from engine.data.parse.cells import parse_column
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.project.project import Project

RANDOM = np.random.default_rng(5)
A, B, C = RANDOM.uniform(0, 10, (3, 40)).round(1)
Y = 100 + 9 * A + 4 * B + C + RANDOM.normal(0, 2, 40)
TABLE = Table.from_columns({"b": B, "a": A, "c": C, "y": Y})
BETA = np.linalg.lstsq(np.column_stack([A * 0 + 1, A, B, C]), Y)[0]


@pytest.fixture
def open_page(start):
    def opened(table=TABLE, spec=None):
        user = start()
        user.window.document.replace(Project(table, spec))
        user.window.playback.pause()
        page = user.window.views.open("what_if")
        user.wait()
        return user, page

    return opened


def shown(page):
    return float(page.forecast.text().replace(",", ""))


def expected(page):
    return pytest.approx(BETA @ [1, *(float(view.field.text()) for view in page.grid.views)], abs=0.006)


def test_dragging_keys_and_typing_move_the_forecast_and_the_scene_but_no_data(open_page, qtbot):
    user, page = open_page()
    a, b, c = page.grid.views
    assert [view.profile.basis.name for view in (a, b, c)] == ["a", "b", "c"] and shown(page) == expected(page)
    middle = a.box.center().toPoint()
    qtbot.mousePress(a, Qt.MouseButton.LeftButton, pos=middle)
    qtbot.mouseMove(a, QPoint(round(a.x_of(np.array([8.0]))[0]), middle.y()))
    assert a.value == pytest.approx(8, abs=0.1) and shown(page) == expected(page)
    qtbot.mouseRelease(a, Qt.MouseButton.LeftButton)
    user.type_into_field(b.field, "3")
    qtbot.keyClick(b.field, Qt.Key.Key_Up)
    qtbot.keyClick(b, Qt.Key.Key_Right)
    user.type_into_field(b.field, "no number")
    assert b.field.text() == "3.2" and shown(page) == expected(page) and "Extrapolation" not in page.note.whole
    user.type_into_field(c.field, "25")
    assert shown(page) == expected(page) and "outside the fitted range of “c”" in page.note.whole
    assert user.window.document.table is TABLE and not user.window.document.history.count()

    state, forecast = json.loads(json.dumps(user.window.view_state())), shown(page)
    user.window.views.open("fit")
    picture = user.window.scene.picture
    assert "“c” (25)" in user.window.scene.caption.text()
    assert picture.axes[-1].from_box(picture.marker[0, 2]) == expected(page)
    user.window.views.open("what_if")
    user.click(page.reset)
    assert c.value == round(C.mean(), 2)
    user.window.scene.restore_view(state["scene"])
    assert shown(page) == forecast


def test_a_row_as_the_start_and_the_point_as_a_row(open_page):
    days = parse_column("day", as_texts([f"2024-03-{1 + k % 28:02}" for k in range(40)]))
    zones = parse_column("zone", as_texts(["east", "west"] * 20))
    table = Table.of([*TABLE.columns, days, zones])
    user, page = open_page(table, ModelSpec(3, (Feature(1), Feature(4), Feature(5))))
    fields = {view.profile.basis.name: view.field for view in page.grid.views}
    assert not page.start.isEnabled()
    user.window.selection.select(np.array([5]))
    user.press_button("Start from Row 6")
    assert (fields["day"].text(), fields["zone"].currentText()) == ("2024-03-06", "west")
    assert shown(page) == pytest.approx(user.window.session.snapshot.current.fitted[5], abs=0.06)
    user.type_into_field(fields["day"], "2024/3/9")
    user.choose(fields["zone"], "east")
    forecast = shown(page)
    user.click(page.keep)
    user.wait()
    analysis = user.window.session.snapshot.current
    assert [column.text(40) for column in analysis.table.columns] == ["", f"{A[5]:g}", "", "", "2024-03-09", "east"]
    assert analysis.forecasts.values == pytest.approx([forecast], abs=0.06) and shown(page) == forecast
    user.trigger("undo")
    user.wait()
    assert len(user.window.document.table) == 40


def test_solving_goes_to_the_answer(open_page):
    user, page = open_page()
    a, b, c = page.grid.views
    user.type_into_field(page.solver.field, "150")
    user.wait()
    assert a.value == pytest.approx((150 - BETA @ [1, 0, b.value, c.value]) / BETA[1], abs=1e-3) and shown(page) == 150
    assert page.solver.answer.text().startswith(f"“a” = {a.value:.3f} (95% limits ")
    user.type_into_field(page.solver.field, "x")
    assert page.solver.goal == 150
    user.click(page.reset)
    assert not page.solver.answer.isVisible()


def test_of_eighty_curves_only_those_in_sight_are_computed(open_page, qtbot):
    x = RANDOM.normal(size=(80, 300))
    _user, page = open_page(Table.from_columns({f"v{k}": v for k, v in enumerate(x)} | {"y": np.arange(80) @ x}))
    QApplication.processEvents()
    assert len(page.grid.views) == 80 and 0 < len(page.grid._curves) < 25
    page.grid.views[40].field.setFocus()
    qtbot.keyClick(page.grid.views[40].field, Qt.Key.Key_Tab)
    following = page.grid.views[41]
    assert following.field.hasFocus() and following.visibleRegion().boundingRect() == following.rect()
    assert float(following.field.text()) == pytest.approx(x[following.profile.index].mean(), abs=0.006)
    qtbot.keyClicks(page.search, "V33")
    assert [view.profile.basis.name for view in page.grid.views if view.isVisible()] == ["v33"]


def test_models_without_an_interval_a_feature_or_an_intercept(open_page):
    user, page = open_page()
    for spec, name in [
        (ModelSpec(3, (Feature(1),), penalty="ridge", strength=0.1), "No interval"),
        (ModelSpec(3, (Feature(1), Feature(0)), intercept=False, weights=2), "95% confidence interval of the mean"),
        (ModelSpec(3), "95% prediction interval"),
    ]:
        user.window.document.set_model(spec)
        user.wait()
        page.grab()
        assert page.interval_name.whole == name and len(page.grid.views) == len(spec.features)
    assert shown(page) == pytest.approx(Y.mean(), abs=0.06) and not page.solver.isVisible()


def test_the_other_features_follow_once_ticked_and_go_back_when_not(open_page):
    user, page = open_page()
    a, b, _c = page.grid.views
    user.type_into_field(a.field, "9")
    assert not page.follow.isChecked() and "held" in page.others.whole and b.value == round(B.mean(), 2)
    page.follow.click()
    assert b.value == pytest.approx(np.polyval(np.polyfit(A, B, 1), 9)) and b.field.font().italic()
    assert shown(page) == pytest.approx(np.polyval(np.polyfit(A, Y, 1), 9), abs=0.006)
    page.follow.click()
    assert (a.value, b.value) == (9, round(B.mean(), 2))


def test_a_click_selects_a_value_and_an_answer_leaves_the_button_in_place(open_page, qtbot):
    user, page = open_page()
    field, place = page.grid.views[0].field, page.solver.go.mapTo(page, QPoint())
    qtbot.mouseClick(field, Qt.MouseButton.LeftButton)
    qtbot.keyClicks(field, "8")
    assert field.text() == "8"
    user.type_into_field(page.solver.field, "150")
    user.wait()
    assert page.solver.answer.isVisible() and page.solver.go.mapTo(page, QPoint()) == place


def test_findings_show_before_the_plots_are_computed(open_page):
    user, _page = open_page()
    page = user.window.views.open("diagnostics")
    assert page.findings.isVisible() and page.findings.problems and not page.residuals.isVisible()
