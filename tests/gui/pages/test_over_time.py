"""Forecasting over time in the window: the switch, the chart, and the future rows of the table."""

import numpy as np
import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPointF, Qt
from PySide6.QtGui import QAction, QGuiApplication

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.project.project import Project
from engine.project.reshape_edits import reshape_to_forecast
from tests.gui.monkey.fit_check import check_fit

MONTHS, GAP = 36, 14
ADVERTISING = np.random.default_rng(0).integers(10, 60, MONTHS)
SALES = 500 + 4 * np.arange(MONTHS) + 2 * ADVERTISING + np.random.default_rng(1).normal(0, 3, MONTHS).round()
ROWS = MONTHS - 1


@pytest.fixture
def shop(start, tmp_path):
    """Three years of made-up months with one missing, forecast a year ahead."""
    lines = [f"{2022 + k // 12}/{k % 12 + 1},{ADVERTISING[k]},{SALES[k]:.0f}" for k in range(MONTHS) if k != GAP]
    (path := tmp_path / "shop.csv").write_text("\n".join(["month,advertising,sales", *lines]))
    user = start(path)
    user.wait()
    user.press_button("Forecast over time")
    user.wait()
    return user


def command(user, text):
    next(each for each in user.grid.actions() if isinstance(each, QAction) and each.text() == text).trigger()
    user.wait()
    check_fit(user.window)


def select(user, top, bottom, left, right=None):
    cell = user.grid.model().index
    user.grid.go_to(top, left)
    block = QItemSelection(cell(top, left), cell(bottom, left if right is None else right))
    user.grid.selectionModel().select(block, QItemSelectionModel.SelectionFlag.ClearAndSelect)


def test_future_cells_are_typed_filled_and_pasted_in_one_step_each(shop):
    window, document, cells = shop.window, shop.window.document, shop.grid.model()
    assert len(window.session.snapshot.current.forecasts.rows) == 12
    window.model.variables.features.item(0).setCheckState(Qt.CheckState.Checked)
    shop.wait()
    assert (cells.rowCount(), len(document.table)) == (ROWS + 12, ROWS)
    assert cells.index(ROWS, 0).data() == "2025/1" and "advertising" in shop.notices()
    steps = document.history.count()

    shop.type_into_cell(ROWS, 1, "30")
    shop.wait()
    assert (cells.rowCount(), len(document.table), shop.grid.currentIndex().row()) == (ROWS + 12, ROWS + 1, ROWS + 1)
    assert float(cells.index(ROWS, 3).data()) == pytest.approx(500 + 4 * MONTHS + 2 * 30, rel=0.03)

    select(shop, ROWS, ROWS + 5, 1)
    command(shop, "Fill &Down")
    assert len(document.table) == ROWS + 6
    QGuiApplication.clipboard().setText("40\n50\n")
    select(shop, ROWS + 7, ROWS + 7, 1)
    command(shop, "&Paste")
    np.testing.assert_array_equal(document.table.columns[1].values[ROWS:], [30] * 6 + [np.nan, 40, 50])
    drawn = window.fit.chart.plot.forecast.getData()[1]
    np.testing.assert_allclose(drawn[np.isfinite(drawn)], analyse(document.table, document.spec).forecasts.values)
    assert np.isnan(drawn).sum() == 1 and document.history.count() == steps + 3

    for length in (ROWS + 6, ROWS + 1, ROWS):
        document.history.undo()
        assert (cells.rowCount(), len(document.table)) == (ROWS + 12, length)


def test_commands_on_rows_leave_the_future_rows_alone(shop):
    document, cells = shop.window.document, shop.grid.model()
    for text in ("C&lear", "&Delete Rows", "E&xclude or Include Rows"):
        table = document.table
        select(shop, ROWS, ROWS + 3, 0, 2)
        command(shop, text)
        assert document.table is table
    select(shop, ROWS - 1, ROWS, 0, 1)
    command(shop, "&Copy")
    assert QGuiApplication.clipboard().text().splitlines() == [f"2024-12-01\t{ADVERTISING[-1]}", "2025-01-01\t"]
    command(shop, "Sort D&escending")
    assert [cells.index(row, 0).data() for row in (0, ROWS)] == ["2024/12", "2025/1"]
    command(shop, "Fill Blan&ks from Above")
    assert len(document.table) == ROWS


def test_the_chart_its_selection_the_horizon_and_the_way_back(shop):
    window, plot = shop.window, shop.window.fit.chart.plot
    assert plot.isVisible() and not window.scene.isVisible()
    np.testing.assert_array_equal(plot.history.getData()[1], np.where(np.arange(MONTHS) == GAP, np.nan, SALES))
    assert {"2023", "2024", "2025"} <= {name[-4:] for name in plot.x_axis.names.values()}

    x, y = plot.forecast.getData()
    spot = plot.mapFromScene(plot.view.mapViewToScene(QPointF(x[2], y[2])))
    shop.qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert shop.grid.currentIndex().row() == ROWS + 2
    assert plot.lines.describe(ROWS + 2, False).startswith("Mar 2025\nforecast: ")
    select(shop, 3, 4, 0)
    np.testing.assert_array_equal(plot.selected.getData()[1], SALES[3:5])

    assert not len(plot.tested.getData()[0])
    shop.press_button("Back-test")
    drawn = plot.tested.getData()[1]
    np.testing.assert_array_equal(drawn[np.isfinite(drawn)], window.session.snapshot.current.series.backtest.value)
    window.playback.reset()
    shop.press_button("Back-test")
    shop.wait()
    assert np.nanmax(plot.descent.getData()[1]) < SALES.min()

    controls = window.model.variables.time
    shop.type_into_field(controls.periods, "3")
    shop.wait()
    assert shop.grid.model().rowCount() == ROWS + 3 and not controls.holidays.isVisible()
    window.views.open("predict")
    assert window.views.front == "forecasts"
    window.views.open("fit")
    shop.press_button("Forecast over time")
    shop.wait()
    assert shop.grid.model().rowCount() == ROWS and window.scene.isVisible() and not controls.periods.isVisible()
    assert window.document.spec.feature_columns == [1] and check_fit(window)


def test_months_across_the_columns_become_a_forecast_in_one_step():
    months = {f"{2022 + k // 12}-{k % 12 + 1:02}": [SALES[k], ADVERTISING[k]] for k in range(MONTHS)}
    project = Project(Table.from_columns({"item": ["sales", "advertising"]} | months))
    after, undo = reshape_to_forecast(project, None)[0].apply(project)
    series = analyse(after.table, after.model).series
    assert [series.label(row) for row in series.forecast_rows[[0, -1]]] == ["Jan 2025", "Dec 2025"]
    assert after.table.column(after.model.target).name == "sales" and not after.model.features
    assert undo.apply(after)[0] == project


def test_explain_and_check_plot_time_only_while_the_model_is_over_time(shop):
    def opened(name):
        page = shop.window.views.open(name)
        shop.wait()
        return page

    assert opened("inference").components.plots[0].component.title.startswith("Growth")
    assert opened("diagnostics").residuals.plots[0].x_axis.dates
    shop.press_button("Forecast over time")
    shop.wait()
    assert not opened("diagnostics").residuals.plots[0].x_axis.dates
    assert opened("inference").components.isHidden()


def test_the_cost_plot_starts_collapsed_only_under_the_chart(shop, qtbot):
    window = shop.window
    assert not window.cost.isVisible()
    window.views.open("descent")
    assert window.cost.isVisible()
    window.views.open("fit")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for shown in (True, False):
        qtbot.keyClick(window, Qt.Key.Key_8, Qt.KeyboardModifier.ControlModifier)
        assert window.cost.isVisible() == shown
    shop.press_button("Forecast over time")
    shop.wait()
    assert window.cost.isVisible()


def test_the_users_features_are_listed_before_the_terms_of_time(shop):
    view = shop.window.model.coefficients

    def names():
        return [view.tables.table.rows[view.verticalHeader().logicalIndex(k)][0] for k in range(view.tables.rowCount())]

    shop.window.model.variables.features.item(0).setCheckState(Qt.CheckState.Checked)
    shop.wait()
    labels = list(shop.window.session.snapshot.current.design.encoding.labels)
    assert names()[: len(labels)] == [labels[0], "advertising", *labels[1:-1]] and len(labels) > 3
    analysis = shop.window.session.snapshot.current
    assert analysis.equation(analysis.fit).split("·")[1].startswith("advertising")
    shop.press_button("Forecast over time")
    shop.wait()
    assert names() == [row[0] for row in view.tables.table.rows]


def test_limits_far_below_the_first_rows_have_room(start, tmp_path):
    rows = (f"{k},{10**7 * k + k * k % 7}" for k in range(80))
    (path := tmp_path / "a.csv").write_text("\n".join(["x,y", *rows, "90,"]))
    user = start(path)
    user.wait()
    grid, cells = user.grid, user.grid.model()
    widths = {
        k: grid.fontMetrics().horizontalAdvance(cells.index(80, k).data() or "") for k in range(2, cells.columnCount())
    }
    assert sum(map(bool, widths.values())) >= 3
    assert all(1.1 * width < grid.columnWidth(k) for k, width in widths.items())
