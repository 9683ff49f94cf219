"""Making up data with sliders, and sampling again with a key."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStyle
from pytest import approx

from engine.model.sampling.generator import Generator

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def maker(user):
    user.trigger("make_up_data")
    user.wait()
    return user


def press_f9(user, times):
    for _each in range(times):
        user.qtbot.keyClick(user.window, Qt.Key.Key_F9)
        user.wait()


def least_squares(table):
    *features, target = (column.values for column in table.columns)
    return np.linalg.lstsq(np.column_stack([np.ones(len(table)), *features]), target)[0]


def test_the_fit_follows_a_drag_which_is_one_undo_step(maker):
    window, slider = maker.window, maker.window.sampler.sliders.sliders[0]
    start = QStyle.sliderPositionFromValue(0, slider.maximum(), slider.value(), slider.width() - 16) + 8
    maker.qtbot.mousePress(slider, LEFT, pos=QPoint(start, slider.height() // 2))
    for x in (start - 30, 0):
        maker.qtbot.mouseMove(slider, QPoint(x, slider.height() // 2))
        maker.wait()
        assert maker.plane() == approx(least_squares(window.document.table))
    maker.qtbot.mouseRelease(slider, LEFT, pos=QPoint(0, slider.height() // 2))
    assert window.document.project.generator.slopes == (-5, 1)

    window.scene.view.frame()
    places, axes = window.scene.view.layers.samples.truth.places, window.scene.picture.axes
    x1, x2, y = (axis.from_box(part) for axis, part in zip(axes, places.T, strict=True))
    assert len(y)
    assert y == approx(1 - 5 * x1 + x2, abs=1e-4)
    maker.trigger("undo")
    assert window.document.project.generator == Generator()


def test_a_key_draws_samples_until_the_table_is_edited_and_then_resamples(maker):
    window = maker.window
    press_f9(maker, 3)
    assert window.sampling.samples.estimates[-1] == approx(least_squares(window.document.table))
    assert len(set(window.sampling.samples.estimates[:, 1])) == 3
    assert len(window.sampler.plots.covering.xData) + len(window.sampler.plots.missing.xData) == 6
    window.scene.view.frame()
    assert len(window.scene.view.layers.samples.fan.places) == 3 * 8
    maker.trigger("hide_answer")
    maker.wait()
    window.scene.view.frame()
    assert not window.scene.view.layers.samples.entries
    assert not window.sampler.plots.isVisible()
    assert not window.sampler.sliders.sliders[0].isVisible()
    maker.trigger("hide_answer")

    maker.type_into_cell(0, 2, "77")
    maker.wait()
    press_f9(maker, 2)
    assert window.document.table.columns[2].values[0] == 77
    assert not window.sampler.sliders.sliders[0].isEnabled()
    assert window.sampler.plots.title.whole == "Bootstrap: 2 resamples"
    maker.press_button("Clear")
    assert window.cost.isVisible()


def test_unsaved_work_is_not_replaced_without_asking(user, dialogs):
    user.type_into_cell(0, 1, "77")
    user.wait()
    table = user.window.document.table
    user.trigger("make_up_data")
    assert dialogs.questions
    assert user.window.document.table is table
