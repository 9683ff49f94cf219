import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gui.plots.canvas import Axis, Canvas
from gui.plots.curves import CurvePlot

ends = st.one_of(st.floats(), st.floats(-5, 20))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ends, ends, st.floats(0, 3000), st.booleans(), st.booleans(), st.sampled_from(["left", "bottom"]))
def test_an_axis_labels_any_range(low, high, pixels, log, whole, side):
    axis = Axis(side)
    axis.log, axis.whole = log, whole
    ((_spacing, ticks),) = axis.tickValues(low, high, pixels)
    assert all(low <= tick <= high for tick in ticks)
    assert len(axis.tickStrings(ticks, 1, 1)) == len(ticks) < 30


def test_a_log_axis_names_values_and_counts_start_at_zero():
    axis = Axis("bottom")
    axis.log = axis.whole = True
    assert axis.tickStrings(axis.tickValues(-0.4, 4.1, 500)[0][1], 1, 1) == ["0", "1", "10", "100", "1,000", "10,000"]


def test_a_curve_that_is_undefined_throughout_is_drawn_without_a_warning(qtbot):
    qtbot.addWidget(plot := CurvePlot(""))
    plot.show_curves(np.arange(3.0), {"some": np.array([1, np.nan, 2]), "none": np.full(3, np.nan)}, None)
    plot.grab()
    assert plot.dots.getData()[1].tolist() == [1, 2]


def test_an_axis_writes_all_its_labels_in_one_notation(qtbot):
    qtbot.addWidget(canvas := Canvas(""))
    canvas.y_axis.log = True
    assert canvas.y_axis.tickStrings([0, 6, 10], 1, 1) == ["1", "1e6", "1e10"]
    assert canvas.y_axis.tickStrings([0, 6], 1, 1) == ["1", "1,000,000"]
