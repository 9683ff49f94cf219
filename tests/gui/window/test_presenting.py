"""Before a class: full screen, the hidden answer, the sliders, the race and animations."""

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget
from pytest import approx

from engine.text.format import figure
from gui.theme import LIGHT
from tests.gui.scene.test_dragging import Hand

LEFT = Qt.MouseButton.LeftButton


def test_full_screen_shows_one_picture_in_large_type_and_escape_comes_back(user, qtbot):
    window = user.window
    before = window.scene.view.font().pointSizeF(), window.equation.height()
    qtbot.keyClick(window, Qt.Key.Key_F11)
    assert window.isFullScreen()
    assert [part.isVisible() for part in (window.scene, window.table, window.model, window.cost)] == [1, 0, 0, 0]
    assert window.scene.view.font().pointSizeF() >= 1.5 * before[0]
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_F7)
    assert window.playback.timeline.step == 0
    window.views.open("race")
    assert (window.views.isVisible(), window.cost.isVisible()) == (False, True)
    window.views.open("model")
    with qtbot.waitSignal(window.scene.view.drawn):  # Painting waits for the panes to settle, and then goes on.
        qtbot.keyClick(window, Qt.Key.Key_Escape)
        user.wait()
    assert window.updatesEnabled() and not window.isFullScreen()
    assert all(part.isVisible() for part in (window.scene, window.table, window.model, window.cost, window.menuBar()))
    assert (window.scene.view.font().pointSizeF(), window.equation.height()) == before


def test_painting_goes_on_after_full_screen_is_left_at_once(user, qtbot):
    window = user.window
    window.update()
    user.trigger("full_screen")
    user.trigger("full_screen")
    with qtbot.waitSignal(window.scene.view.drawn):
        user.wait()


def test_the_hidden_answer_is_in_no_text_and_no_picture_until_it_is_shown(user, qtbot):
    window = user.window
    fit, least = window.session.snapshot.current.fit, window.playback.timeline.run.objective.least_cost
    secrets = [figure(fit.rmse, 4), figure(least), *(figure(value) for value in fit.estimates)]
    cells, fitted = user.grid.model(), len(window.document.table.columns)

    def given_away():
        user.wait()
        texts = [part.text() + part.toolTip() for part in window.findChildren(QLabel) if part.isVisible()]
        texts += [
            figure(cell) for row in window.model.coefficients.tables.table.rows for cell in row[1:] if cell != "?"
        ]
        return [secret for secret in secrets if secret in " ".join(texts).replace("\u2060", "")]

    assert len(given_away()) >= len(fit.estimates)
    qtbot.keyClick(window, Qt.Key.Key_F12)
    assert not given_away()
    assert window.findChild(QWidget, "answer_hidden").isVisible()
    assert not user.plane()[1:].any()
    assert cells.index(0, fitted).data() == "?"
    assert not (len(window.scene.view.layers.exact.places) or window.cost.floor.isVisible())
    assert not window.views.open("landscape").contours.marks_optimum
    assert not window.views.open("inference").isVisible()
    window.views.open("coach")
    window.document.change_descent(steps=3)
    window.playback.play()
    assert not given_away()
    assert window.view_state()["answer_hidden"]
    user.press_button("The exact answer is hidden")
    assert given_away()
    assert cells.index(0, fitted).data() != "?"
    assert window.views.open("inference").isVisible()


def test_neither_made_up_data_nor_a_click_on_the_landscape_gives_the_answer_away(user):
    window = user.window
    user.trigger("hide_answer")
    user.trigger("make_up_data")
    user.wait()
    user.trigger("sample_again")
    user.wait()
    layers = window.scene.view.layers
    assert not (len(layers.samples.truth.places) or len(layers.samples.fan.places) or user.plane().any())
    landscape = window.views.open("landscape").landscape
    assert not landscape.theta_at(np.zeros(2)).any()


def test_the_landscape_follows_beta_and_the_limit_before_they_are_let_go(user, qtbot):
    window, toolbar = user.window, user.window.toolbar
    page = window.views.open("landscape")
    window.document.change_descent(method="momentum", alpha=0.1, steps=20)
    user.wait()
    window.playback.set_speed(1)
    for slider, index, beta, steps in ((toolbar.beta_slider, 80, 0.8, 20), (toolbar.steps_slider, 4, 0.8, 5)):
        edits = window.document.history.count()
        slider.setSliderDown(True)
        for place in (index + 3, index):
            slider.setSliderPosition(place)
        user.wait()
        objective = window.playback.timeline.run.objective
        theta = velocity = 0 * objective.optimum
        for _step in range(steps):
            velocity = beta * velocity - 0.1 * objective.gradient(theta)
            theta = theta + velocity
        assert page.contours.trails[-1].points[-1] == approx(theta[list(page.landscape.shown)])
        slider.setSliderDown(False)
        assert window.document.history.count() == edits + 1


def test_rates_are_plotted_and_saved_and_one_can_be_removed(user, dialogs, tmp_path, qtbot):
    window, dialogs.path = user.window, tmp_path / "rates.png"
    user.trigger("plot_rates")
    assert Image.open(dialogs.path).size == (1600, 1000)
    histories = window.playback.timeline.histories
    assert (histories[0].run.step, histories[-1].run.status) == (50, "diverged")
    first = histories[0].trace.steps.costs[0]
    assert 1.2 * first < window.cost.canvas.view.viewRange()[1][1] < 1.5 * first
    standings = window.views.open("race").standings
    qtbot.mouseClick(standings.viewport(), LEFT, pos=standings.visualRect(standings.model().index(1, 0)).center())
    qtbot.keyClick(standings, Qt.Key.Key_Delete)
    assert window.playback.timeline.histories == histories[:1] + histories[2:]
    kept = [LIGHT.series[place] for place in (0, 2, 3, 4, 5)]
    for _again in range(2):
        user.wait()
        swatches = [standings.model().index(row, 0).data(Qt.ItemDataRole.DecorationRole) for row in range(5)]
        assert [swatch.pixmap(12).toImage().pixelColor(0, 0).name() for swatch in swatches] == kept
        assert [curve.opts["pen"].color().name() for curve in window.cost.curves[:5]] == kept
        window.playback.run_from_zero()
    window.views.open("model")
    Hand(user).wait()
    assert [entry.colours[0] for entry in window.scene.view.layers.entries[:5]] == kept


def test_the_landscape_is_saved_as_an_animation(user, dialogs, tmp_path, qtbot):
    user.window.document.change_descent(steps=3)
    user.window.views.open("landscape")
    user.wait()
    dialogs.path = tmp_path / "landscape.gif"
    user.trigger("animate_view")
    qtbot.waitUntil(dialogs.path.exists)
    with Image.open(dialogs.path) as film:
        assert film.n_frames == 4
    assert user.window.playback.timeline.cursor is None


def test_a_view_that_descent_does_not_move_is_recorded(user, dialogs, tmp_path, qtbot):
    window, dialogs.path = user.window, tmp_path / "explain.gif"
    window.views.open("inference")
    user.wait()
    user.trigger("animate_view")
    window.views.open("race")
    qtbot.waitUntil(lambda: len(window.view_saving._recorder._images) > 1)
    user.press_button("Recording")
    qtbot.waitUntil(dialogs.path.exists)
    with Image.open(dialogs.path) as film:
        first = np.asarray(film.convert("L"))
        film.seek(1)
        assert (np.asarray(film.convert("L")) != first).any()


def test_a_view_is_recorded_only_while_it_is_in_sight(user, dialogs, tmp_path, qtbot):
    window, dialogs.path = user.window, tmp_path / "fit.gif"
    window.activateWindow()
    user.grid.setFocus()
    qtbot.waitUntil(user.grid.hasFocus)
    user.trigger("maximise")
    user.trigger("animate_view")
    assert not (window.views.isVisible() or window.view_saving._recorder._images)
    user.trigger("maximise")
    qtbot.waitUntil(lambda: bool(window.view_saving._recorder._images))
    user.press_button("Recording")
    qtbot.waitUntil(dialogs.path.exists)
    assert min(Image.open(dialogs.path).size) > 200
