"""An axis of rows has no tick between two whole numbers."""

from math import log10

from pytest import approx


def test_a_short_learning_curve_has_ticks_at_whole_rows(user):
    axis = user.window.views.open("learning_curve").plot.x_axis
    user.wait()
    assert [10**tick for tick in axis.tickValues(log10(2.9), log10(5.1), 800)[0][1]] == approx([3, 4, 5])
