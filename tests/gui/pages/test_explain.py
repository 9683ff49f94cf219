"""The Explain page and its chart of effects."""

from math import inf, nan

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from engine.data.table import Table
from engine.output.explanation import Bar, EffectBars
from gui.pages.base import LazyPage
from gui.pages.inference import InferencePage
from gui.plots.effects import EffectChart
from gui.theme import LIGHT, on_paper


def painted(qtbot, *figures):
    """For each bar that has any, the first and last x in the colour of a clear effect."""
    qtbot.addWidget(chart := EffectChart())
    bars = (Bar(f"x{k}", "+1", *each, False, "+1", "") for k, each in enumerate(figures))
    chart.show_bars(EffectBars(tuple(bars), "y", ""))
    chart.resize(500, chart.height())
    with on_paper():
        image = chart.grab().toImage().scaledToWidth(500)
    pixels = np.array([[image.pixelColor(x, y).getRgb() for x in range(500)] for y in range(image.height())])
    # A smoothed line may cover only three quarters of a pixel, and white paper shows through the rest.
    blends = np.linspace(QColor(LIGHT.exact).getRgb(), 255, 41)[:12]
    near = (np.abs(pixels[:, :, None] - blends).max(axis=3) <= 5).any(axis=2)
    lines = [np.flatnonzero(row).tolist() for row in near]
    runs = np.split(np.arange(len(lines)), np.flatnonzero(np.diff([bool(line) for line in lines])) + 1)
    return [(min(xs), max(xs)) for run in runs if (xs := [x for y in run for x in lines[y]])]


def test_the_chart_draws_intervals_on_one_scale(qtbot):
    (low, high), (other_low, other_high) = painted(qtbot, (3.0, 2.0, 4.0), (-1.5, -2.0, -1.0))
    unit = (high - low) / 2
    assert [other_low, other_high] == pytest.approx([low - 4 * unit, low - 3 * unit], abs=5)


@pytest.mark.parametrize("figures", [(0.0, nan, nan), (1e-200, 0.0, 1e200), (inf, 1.0, inf), (-1e140, nan, nan)])
def test_the_chart_copes_with_any_figures(qtbot, figures):
    assert len(painted(qtbot, figures)) == 1


def test_eighty_features_fit_a_narrow_page_and_follow_the_model(qtbot, bench):
    values = np.random.default_rng(0).normal(size=(81, 300))
    columns = {f"measurement_with_a_long_name_{k}": values[k] for k in range(80)}
    bench.open(Table.from_columns(columns | {"y": 50 * values[70] + values[80]}))
    qtbot.addWidget(area := LazyPage(lambda: InferencePage(bench.session)))
    area.resize(495, 480)
    area.show()
    page = area.widget()

    def settle():
        qtbot.waitUntil(lambda: not (bench.session.lane.busy or page.lane.busy or page.step_runner.busy))
        for _level in range(3):
            QCoreApplication.processEvents()
        return [label.text() for label in page.words.findChildren(QLabel) if label.isVisible()][1::2]

    assert "name_70” is 1 higher, “y” is 50" in settle()[0]
    assert len(page.chart.chart.bars) == 12
    page.show_all.click()
    assert len(page.chart.chart.bars) == 80
    bars = [
        bar
        for table in page.sections.tables
        for bar in (table.view.horizontalScrollBar(), table.view.verticalScrollBar())
    ]
    assert [bar.maximum() for bar in (area.horizontalScrollBar(), *bars)] == [0] * 9
    bench.document.change_model(features=bench.document.spec.features[:2])
    assert len(settle()) == len(page.chart.chart.bars) == 2 and not page.show_all.isVisible()
    page.lane.close()
