"""From a rate that is too high to the reason."""

import numpy as np
from PySide6.QtCore import Qt
from pytest import approx

from engine.analysis.coach import steepest_distances


def test_a_click_selects_the_rate_so_that_typing_replaces_it(user):
    field = user.window.toolbar.alpha
    for text in ("0.3", "0.6", "0.9"):
        user.click(field)
        user.qtbot.keyClicks(field, text)
        user.qtbot.keyClick(field, Qt.Key.Key_Return)
        assert user.window.document.project.descent.alpha == float(text)
    user.click(field)
    user.click(field)
    assert not field.hasSelectedText()


def test_divergence_leads_to_its_reason(user):
    window = user.window
    user.type_into_field(window.toolbar.alpha, "2")
    user.wait()
    assert window.equation.caption.whole.startswith("Descent diverged.")
    user.press_button("See Why")
    assert window.views.front == "coach"
    # With two standardised features, the largest curvature is 1 + |r|.
    factor = 1 - 2 * (1 + np.corrcoef([column.values for column in window.document.table.columns[:2]])[0, 1])
    assert f"= −{-factor:.2f}. So it lands on the far side, higher up." in window.views.open("coach").reason.text()
    history = window.playback.timeline.history
    distances = steepest_distances(history.run, history.trace.steps.thetas)
    assert distances[1:] / distances[:-1] == approx(factor)
    assert "really does climb" in window.views.open("landscape").caption.text()
