import numpy as np
import pytest
from PySide6.QtCore import Qt
from pytest import approx

from engine.project.edits import SetExcluded


@pytest.fixture
def wide(start, tmp_path):
    """Made up: ten features of which x7 matters most, two sums of them, a year, and a first row far from the rest."""
    random = np.random.default_rng(1)
    x = random.normal(size=(60, 10)).round(3)
    built = random.integers(1950, 2020, 60)
    y = 9 * x[:, 7] + 4 * x[:, 2] + 0.3 * built + random.normal(size=60)
    x[0, 7], y[0] = 500, 90_000
    rows = np.column_stack([x, x[:, 0] + x[:, 1] + x[:, 3], x[:, 4] + x[:, 5] + x[:, 6], built, y])
    header = ",".join([*(f"x{k}" for k in range(10)), "first", "second", "built", "y"])
    np.savetxt(path := tmp_path / "wide.csv", rows, "%.3f", ",", header=header, comments="")
    user = start(path)
    user.window.document.apply(SetExcluded(np.array([0]), True), "")
    user.wait()
    user.columns = dict(zip(header.split(","), rows[1:].T, strict=True))
    return user


def open_page(user, name):
    page = user.window.views.open(name)
    user.wait()
    return page


def test_findings_of_one_kind_are_one_line_that_unfolds_and_counts_once(wide):
    findings = open_page(wide, "diagnostics").findings
    assert [problem.code for problem in findings.problems].count("collinear") == 2
    [line] = [line for line in findings.lines if "1 more like it" in line.sentence.text()]
    wide.click(line.unfold)
    assert [label.text()[:7] for label in line.details.findChildren(type(line.sentence))] == ["“first”", "“second"]
    warnings = {problem.code for problem in findings.problems if problem.severity != "note"}
    assert wide.window.model.summary.findings.text().startswith(f"⚠ {len(warnings)} thing")


def test_an_excluded_row_sets_no_range_until_it_is_included(wide):
    def highest():
        wide.window.views.open("fit")
        wide.window.scene.settle()
        plots = [*open_page(wide, "diagnostics").residuals.plots, *open_page(wide, "pairs").matrix.plots.values()]
        ends = [np.abs(plot.view.viewRange()).max() for plot in plots]
        return max(ends), max(axis.high for axis in wide.window.scene.picture.axes)

    assert max(highest()) < 2100
    assert "1 excluded row lies beyond the axes" in wide.window.scene.caption.text()
    wide.window.document.apply(SetExcluded(np.array([0]), False), "")
    wide.wait()
    assert min(highest()) > 90_000


def test_pairs_starts_with_what_matters_most_and_shows_the_chosen_columns(wide):
    page = open_page(wide, "pairs")
    assert page.columns[0].currentText() == "x7"
    for place, name in ((3, "(none)"), (2, "(none)"), (1, "x9"), (0, "built")):
        wide.choose(page.columns[place], name)
        wide.wait()
    matrix = page.matrix.matrix
    assert matrix.names == ["built", "x9", "y"]
    assert matrix.correlations == approx(np.corrcoef([wide.columns[name] for name in matrix.names]), abs=1e-4)
    axis = page.matrix.plots[2, 0].x_axis
    ((_spacing, ticks),) = axis.tickValues(*axis.range, axis.width())
    assert "2000" in axis.tickStrings(ticks, 1, 1)


def test_pinned_models_of_many_features_are_named_by_their_difference(wide):
    page, document = open_page(wide, "comparison"), wide.window.document
    wide.press_button("Pin the")
    document.set_model(document.spec.without(document.table.named("x9").id))
    wide.wait()
    assert [entry.name for entry in page.comparison.entries] == [
        "(1) y ~ x0 + x1 + x2 and 10 more",
        "(2) = (1) − x9 (current)",
    ]
    wide.press_button("Each feature")
    wide.wait()
    assert [entry.name for entry in page.comparison.entries[:2]] == ["all together", "x7"]
    page.table.view.selectRow(1)
    page.table.view.setFocus()
    wide.qtbot.keyClick(page.table.view, Qt.Key.Key_Return)
    assert document.spec.feature_columns == [document.table.named("x7").id]
