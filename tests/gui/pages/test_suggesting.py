import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from engine.analysis.suggestion import search as searching
from engine.data.table import Table
from engine.progress import checkpoint
from engine.project.edits import SetSecondFile, SetTable
from engine.project.second_file import SecondFile
from engine.text.format import rounded_figure
from gui.panels.term_menu import TermMenu


def made_up(tmp_path, signal=1.0):
    """y follows a and b, and c is noise."""
    a, b, c, noise = np.random.default_rng(1).normal(size=(4, 120))
    path = tmp_path / "made_up.csv"
    np.savetxt(path, np.c_[a, b, c, signal * (3 * a + 2 * b) + noise], delimiter=",", header="a,b,c,y", comments="")
    return path


@pytest.fixture
def poor(start, tmp_path):
    """At a model of the noise alone."""
    user = start(made_up(tmp_path))
    document = user.window.document
    document.set_model(document.spec.using([document.table.named("c").id]))
    user.wait()
    return user


def names(window):
    return {window.document.table.column(column).name for column in window.document.spec.feature_columns}


def test_a_better_model_is_offered_unasked_and_taken_as_one_step(poor, qtbot):
    window, line = poor.window, poor.window.model.offer
    window.suggestions.set_automatic(True)
    qtbot.waitUntil(line.isVisible, timeout=60_000)
    assert line.sentence.text().startswith("A model with “a” and “b” would be off by about")
    summary, before = window.model.summary, rounded_figure(window.suggestions.offer.suggestion.before.rmse)
    assert line.sentence.text().endswith(f"against {before} now.")
    assert summary.error.text() == f"Typically off by {rounded_figure(window.session.snapshot.current.fit.rmse)}"
    assert summary.scope.text() == f"on fitted rows; {before} on new rows"
    assert names(window) == {"c"}
    poor.click(line.use)
    poor.wait()
    assert names(window) == {"a", "b"}
    assert line.sentence.text().startswith("This suggested model")
    poor.trigger("undo")
    assert names(window) == {"c"}
    assert not window.document.spec.searched
    assert line.use.isVisible()


def test_noise_is_said_to_be_noise_only_when_asked(start, tmp_path, qtbot):
    user = start(made_up(tmp_path, signal=0))
    state, line = user.window.suggestions, user.window.model.offer
    state.set_automatic(True)
    qtbot.waitUntil(lambda: state.offer is not None, timeout=60_000)
    assert line.isHidden()
    user.click(user.window.model.variables.suggest)
    assert line.sentence.text() == "No feature helps to predict “y” on new rows."
    assert not line.use.isVisible()


def test_a_barred_feature_is_marked_and_a_click_takes_a_smaller_model(poor, qtbot):
    window = poor.window
    menu = TermMenu(window, window.document, None, barred := window.document.table.named("b").id)
    next(each for each in menu.actions() if each.text().startswith("Bar It")).trigger()
    assert window.model.variables.features.details(barred).terms == "barred"
    plot = window.views.open("suggested").plot
    poor.wait()
    for size, expected in ((1, {"a"}), (0, set())):
        spot = plot.mapFromScene(plot.view.mapViewToScene(QPointF(size, plot.view.viewRect().center().y())))
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        poor.wait()
        assert names(window) == expected
    assert window.document.spec.barred == (barred,)
    poor.trigger("suggest")
    assert window.model.offer.sentence.text().startswith("A model with just “a” would")


def test_cancelling_keeps_the_best_so_far(poor, qtbot, monkeypatch):
    search, kept = searching.suggest, []

    def endless(table, spec, columns, keep, second):
        keep(search(table, spec))
        kept.append(True)
        while True:
            checkpoint()

    monkeypatch.setattr(searching, "suggest", endless)
    poor.trigger("suggest")
    qtbot.waitUntil(lambda: bool(kept), timeout=60_000)
    line = poor.window.model.offer
    poor.click(line.progress.cancel)
    assert line.sentence.text().startswith("The search was cancelled. A model with “a” and “b”")
    poor.click(line.use)
    assert names(poor.window) == {"a", "b"}


def test_an_unused_feature_shows_its_gain_and_its_menu_adds_it(poor, qtbot):
    window, variables = poor.window, poor.window.model.variables
    window.suggestions.set_automatic(True)
    qtbot.waitUntil(lambda: window.suggestions.gains is not None, timeout=60_000)
    a = window.document.table.named("a").id
    shown = variables.features.details(a).gain
    x, _b, c, y = (column.values for column in window.document.table.columns)
    old, new = (np.linalg.lstsq(np.c_[np.ones(120), terms], y)[1][0] for terms in (c, np.c_[c, x]))
    assert float(shown.removeprefix("error −").removesuffix("%")) == pytest.approx(
        100 - 100 * (new / old) ** 0.5, abs=2
    )
    variables.features.menu_asked.emit(a, QPoint(), False)
    variables.findChild(TermMenu).actions()[0].trigger()
    assert names(window) == {"a", "c"}


def test_a_column_that_predicts_too_well_is_questioned_and_can_be_barred(start, tmp_path):
    a, noise, slip = np.random.default_rng(3).normal(size=(3, 120))
    path, y = tmp_path / "made_up.csv", 2 * a + noise
    np.savetxt(path, np.c_[a, y + 0.03 * slip, y], delimiter=",", header="a,later,y", comments="")
    user = start(path)
    user.trigger("suggest")
    user.wait()
    assert "Is it known beforehand?" in user.notices()
    user.press_button("Bar “later”")
    user.trigger("suggest")
    user.wait()
    assert user.window.suggestions.offer.suggestion.spec.feature_columns == [user.window.document.table.named("a").id]
    assert "Is it known beforehand?" not in user.notices()


def test_an_edited_model_is_judged_without_a_new_search(poor, qtbot, monkeypatch):
    window, state = poor.window, poor.window.suggestions
    state.set_automatic(True)
    qtbot.waitUntil(lambda: state.offer is not None, timeout=60_000)
    search = searching.suggest
    monkeypatch.delattr(searching, "Stepwise")
    window.document.set_model(spec := window.document.spec.using([window.document.table.named("a").id]))
    qtbot.waitUntil(lambda: state.offer.knows(spec), timeout=60_000)
    monkeypatch.undo()
    assert repr(state.offer.suggestion) == repr(search(window.document.table, spec))  # It holds NaNs.


def test_a_copy_of_the_target_is_noted_only_when_asked(start, tmp_path, qtbot):
    a, c, noise = np.random.default_rng(1).normal(size=(3, 120))
    path, y = tmp_path / "copy.csv", 3 * a + noise
    np.savetxt(path, np.c_[a, c, 2 * y, y], delimiter=",", header="a,c,twice,y", comments="")
    user = start(path)
    document, panel = user.window.document, user.window.model
    document.set_model(document.spec.using([document.table.named("c").id]))
    user.window.suggestions.set_automatic(True)
    qtbot.waitUntil(panel.offer.isVisible, timeout=60_000)
    assert not any("twice" in problem.columns for problem in panel.notices.problems)
    user.click(panel.variables.suggest)
    assert any("twice" in problem.columns for problem in panel.notices.problems)


def test_wholly_blank_rows_are_not_counted_as_blanks(poor):
    document = poor.window.document
    document.apply(SetTable(document.table.followed_by(document.table.blank_rows(2))), "")
    poor.wait()
    assert poor.window.model.variables.features.details(0).remark == "number"


def test_a_second_file_of_other_levels_changes_the_offer(start, tmp_path, qtbot):
    noise, path = np.random.default_rng(1).normal(size=60), tmp_path / "shops.csv"
    path.write_text("shop,y\n" + "".join(f"{'abc'[k % 3]},{9 * (k % 3) + each}\n" for k, each in enumerate(noise)))
    window = start(path).window
    state = window.suggestions
    state.set_automatic(True)
    qtbot.waitUntil(lambda: bool(state.offer and state.offer.suggestion.found), timeout=10_000)
    window.document.apply(SetSecondFile(SecondFile("new", Table.from_columns({"shop": ["x", "z"]}))), "")
    qtbot.waitUntil(lambda: bool(state.offer and not state.offer.suggestion.found), timeout=10_000)
