import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

VIEWS = ["fit", "explain", "predict", "check", "compare", "descent"]


@pytest.fixture
def wide(start, tmp_path):
    """Made up: 30 features, of which one matters, one has blanks and one is text."""
    values = np.random.default_rng(1).normal(size=(90, 30)).round(3)
    lines = [",".join([*(f"Ｆeature {k}" for k in range(30)), "zone", "y"])]
    for row, cells in enumerate(values):
        shown = ["" if (k, row % 9) == (3, 0) else str(cell) for k, cell in enumerate(cells)]
        lines.append(",".join([*shown, "ab"[row % 2], f"{5 * cells[17] + row % 3:.3f}"]))
    (path := tmp_path / "wide.csv").write_text("\n".join(lines), "utf-8")
    user = start(path)
    user.wait()
    return user


def test_nothing_but_the_middle_changes_with_the_view(user):
    window = user.window

    def places():
        tabs = [window.views.row.tabRect(index) for index in range(len(VIEWS))]
        return window.table.geometry(), window.model.geometry(), tabs

    before = places()
    for number, name in enumerate(VIEWS, 1):
        user.qtbot.keyClick(window, str(number), Qt.KeyboardModifier.ControlModifier)
        user.wait()
        assert (window.views.view, places()) == (name, before)
        assert window.toolbar.isVisible() == window.cost.isVisible() == (name in ("fit", "descent"))


@pytest.mark.parametrize(
    "page, view",
    [("model", "fit"), ("inference", "explain"), ("pairs", "check"), ("penalty", "compare"), ("race", "descent")],
)
def test_the_pages_of_older_projects_and_lessons_reach_their_view(user, page, view):
    user.window.views.open("forecasts")
    user.window.views.restore_view({"front": page, "pages": {}})
    assert (user.window.views.view, user.window.views.front) == (view, page)


def test_panes_collapse_and_maximise(user):
    window = user.window

    def shown():
        return [pane.isVisible() for pane in (window.table, window.scene, window.cost, window.model)]

    user.trigger("show_cost")
    assert shown() == [True, True, False, True]
    user.grid.setFocus()
    user.trigger("maximise")
    assert shown() == [True, False, False, False]
    user.trigger("maximise")
    assert shown() == [True, True, False, True]


def test_the_summary_counts_what_check_shows_without_being_asked(wide):
    summary = wide.window.model.summary
    assert summary.fit.whole.endswith("80 rows · 10 left out")
    assert summary.error.whole == f"Typically off by {wide.window.session.snapshot.current.fit.rmse:.3g}"
    text = summary.findings.text()
    wide.click(summary.findings)
    wide.wait()
    problems = wide.window.views.open("check").findings.problems
    assert text.startswith(f"⚠ {sum(problem.severity != 'note' for problem in problems)} thing")


def test_features_are_searched_and_show_their_type_blanks_and_importance(wide):
    variables = wide.window.model.variables
    items = [variables.features.item(row) for row in range(31)]
    assert [variables.features.details(row).remark for row in (0, 3, 30)] == ["number", "10 blank", "text"]
    assert [variables.features.details(row).importance for row in (17, 30)] == [1, None]
    wide.qtbot.keyClicks(variables.search, "feat 7")
    assert [item.text() for item in items if not item.isHidden()] == ["Ｆeature 7", "Ｆeature 17", "Ｆeature 27"]


def test_the_model_panel_fits_a_small_window_whatever_is_unfolded(wide):
    wide.window.resize(1093, 560)
    panel = wide.window.model
    for part in (panel.estimates, panel.more, panel.estimates):
        wide.click(part.heading)
        wide.qtbot.waitUntil(lambda: panel.layout().totalMinimumSize().height() <= panel.height())
    assert wide.window.height() == 560


def test_a_control_keeps_the_keyboard_while_its_page_is_computed_again(wide):
    page = wide.window.views.open("pairs")
    wide.wait()
    choice = page.findChild(QComboBox)
    choice.setFocus()
    before = choice.currentText()
    wide.qtbot.keyClick(choice, Qt.Key.Key_Up if choice.currentIndex() else Qt.Key.Key_Down)
    wide.wait()
    assert choice.hasFocus() and choice.currentText() != before


@pytest.mark.parametrize("cells", [["1e-300"] * 4, ["1e-300", "2e-300", "0", ""], ["1e308", "-1e308", "0", "1"]])
def test_pairs_draws_a_column_of_any_size(start, tmp_path, cells):
    lines = [f"{k},{cell},{k * k}" for k, cell in enumerate(cells)]
    (path := tmp_path / "a.csv").write_text("\n".join(["x,odd,y", *lines]))
    user = start(path)
    user.window.document.set_model(user.window.document.spec.without(1))
    page = user.window.views.open("pairs")
    user.wait()
    user.choose(page.findChildren(QComboBox)[1], "odd")
    user.wait()
    page.grab()
    assert "odd" in page.matrix.matrix.names


@pytest.mark.parametrize("strength", [1e300, 1e-300])
def test_every_page_copes_with_an_extreme_penalty(user, strength):
    user.window.document.change_model(penalty="ridge", strength=strength)
    for name in user.window.views.pages:
        user.window.views.open(name)
        user.wait()
        user.window.grab()
    flat = user.window.document.table.named("sessions").values.std()
    assert user.window.session.snapshot.current.fit.rmse == pytest.approx(flat if strength > 1 else 18.35, rel=1e-3)
