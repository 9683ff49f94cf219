import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPointF, Qt
from pytest import approx


@pytest.fixture
def houses(user):
    user.window.opening.open_sample("made_up_house_prices.csv")
    user.wait()
    return user


def reference_fit(table):
    *features, target = (column.values for column in table.columns)
    return sm.OLS(target, sm.add_constant(np.column_stack(features)), missing="drop").fit()


def open_page(user, name):
    page = user.window.views.open(name)
    user.wait()
    return page


def figures(titled, column):
    return [row[column] for row in titled.view.tables.table.rows]


def test_typing_a_row_gives_its_forecast_and_intervals(user):
    user.press_button("+ row")
    user.type_into_cell(8, 0, "1000")
    user.type_into_cell(8, 1, "1800")
    user.wait()
    model = user.grid.model()
    cells = {
        model.headerData(k, Qt.Orientation.Horizontal): model.index(8, k).data() for k in range(model.columnCount())
    }
    expected = reference_fit(user.window.document.table).get_prediction([1, 1000, 1800]).summary_frame().iloc[0]
    names = {"fitted": "mean", "low": "obs_ci_lower", "high": "obs_ci_upper", "mean low": "mean_ci_lower"}
    assert [float(cells[name]) for name in names] == approx([expected[key] for key in names.values()], abs=0.01)
    user.type_into_cell(8, 1, "300")
    user.wait()
    assert model.index(8, 3).data().startswith("⚠")
    assert "Row 9 lies beyond" in user.notices()


def test_inference_follows_edits_and_its_own_controls(houses):
    page = open_page(houses, "inference")
    houses.type_into_cell(0, 0, "99")
    houses.choose(page.errors.kind, "robust (HC3)")
    houses.type_into_field(page.level, "90")
    houses.wait()
    expected = reference_fit(houses.window.document.table).get_robustcov_results("HC3", use_t=True)
    table = next(table for table in page.sections.tables if "90% low" in table.view.tables.table.header)
    assert figures(table, table.view.tables.table.header.index("90% low")) == approx(expected.conf_int(0.1)[:, 0])


def test_a_finding_is_counted_until_its_remedy_is_taken(user):
    assert "1 thing to check" in user.window.model.summary.findings.text()
    page = open_page(user, "diagnostics")
    assert "move together" in page.findings.problems[0].message
    user.press_button("Leave out")
    user.wait()
    assert user.window.playback.timeline.fit.rmse == approx(34.42, abs=0.005)
    assert "move together" not in user.window.model.summary.findings.toolTip()


def test_rows_picked_in_a_plot_are_selected_everywhere_and_can_be_excluded(houses, qtbot):
    plots = open_page(houses, "diagnostics").residuals.plots
    plot, expected = plots[0], reference_fit(houses.window.document.table)

    def spot(x, y):
        return plot.mapFromScene(plot.view.mapViewToScene(QPointF(x, y)))

    worst = int(expected.resid.argmax())
    qtbot.mouseClick(
        plot.viewport(), Qt.MouseButton.LeftButton, pos=spot(expected.fittedvalues[worst], expected.resid[worst])
    )
    assert houses.window.selection.rows.tolist() == [worst]
    assert plots[3].selected.getData()[0] == approx([expected.get_influence().hat_matrix_diag[worst]])
    qtbot.keyClick(plot, Qt.Key.Key_Delete)
    houses.wait()
    assert (houses.window.session.snapshot.current.fit.count, len(plots[1].hollow.data)) == (39, 1)

    (left, right), (_bottom, top) = plot.view.viewRange()
    ordered = np.sort(plot.scatter.y)[20:]
    level = ordered[np.diff(ordered[:-3]).argmax() :][:2].mean()
    qtbot.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot(left, top))
    qtbot.mouseMove(plot.viewport(), spot(right, level))
    qtbot.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot(right, level))
    residuals = houses.window.session.snapshot.current.residuals
    assert houses.window.selection.rows.tolist() == np.flatnonzero((residuals > level) & (residuals <= top)).tolist()


def test_pinning_and_comparing(user):
    page = open_page(user, "comparison")
    user.press_button("Pin the")
    user.window.document.change_model(features=user.window.document.spec.features[:1])
    user.wait()
    assert figures(page.table, 1) == approx([18.35, 34.42], abs=0.005)
    page.table.view.selectRow(0)
    user.press_button("Use Selected")
    user.press_button("Each feature")
    user.wait()
    assert figures(page.table, 1)[::2] == approx([18.35, 34.42], abs=0.005)
    user.press_button("Degrees")
    user.wait()
    assert 10 ** page.plot.curves[0].getData()[1] == approx(figures(page.table, 1))


def test_a_lasso_shows_its_path_and_no_p_values(houses):
    page = open_page(houses, "penalty")
    houses.press_button("Lasso")
    houses.wait()
    assert len(page.path.curves) == 4
    assert houses.plane() == approx(houses.window.session.snapshot.current.estimates, rel=1e-5)
    inference = open_page(houses, "inference")
    assert "p" not in inference.sections.tables[1].view.tables.table.header
    assert "no standard errors" in inference.sections.notices.problems[0].message
