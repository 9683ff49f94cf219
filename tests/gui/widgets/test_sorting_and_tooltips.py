"""Tables of results sort, show their names whole, and say what their statistics mean."""

from math import nan

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QScrollArea

from engine.analysis.analysis import analyse
from engine.analysis.comparison import compare
from engine.analysis.rivals import rivals
from engine.data.table import Table
from engine.output import table_formats
from engine.output.results import Results
from engine.output.sections import parts_of
from engine.text.glossary import Explained
from engine.text.result_table import PValue, ResultTable, aligned
from gui.pages.compare.comparison import ComparisonPage
from gui.widgets.result_table import ResultTableView

ROWS = [("x10", 2.0), ("★ x9", nan), ("a", -1.0), ("B", 2.0), ("c", 10.0)]
COLUMNS = {"t": [1, 2, 3, 4, 5, 6, 7, 8], "F": [3, 1, 4, 1, 5, 9, 2, 6], "y": [7, 2, 9, 3, 11, 17, 6, 13]}


def view_of(qtbot, table, width=400):
    qtbot.addWidget(view := ResultTableView(""))
    view.show_table(table)
    view.resize(width, view.height())
    view.show()
    return view


def click_heading(qtbot, view, column):
    header = view.horizontalHeader()
    where = QPoint(header.sectionViewportPosition(column) + header.sectionSize(column) // 2, 5)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=where)


def place(view, row):
    return QPoint(5, row * view.rowHeight(0) + 5)


def names(view):
    return [view.indexAt(place(view, row)).data() for row in range(view.model().rowCount())]


@pytest.mark.parametrize("by_key", [False, True])
def test_a_column_sorts_up_then_down_then_as_it_was_with_ties_in_order_and_blanks_last(qtbot, by_key):
    view = view_of(qtbot, ResultTable(["name", "value"], ROWS))
    view.setCurrentIndex(view.model().index(0, 1))
    for expected in (["a", "x10", "B", "c", "★ x9"], ["c", "x10", "B", "a", "★ x9"], [name for name, _value in ROWS]):
        view.actions()[-1].trigger() if by_key else click_heading(qtbot, view, 1)
        assert names(view) == expected


def test_names_sort_naturally_and_the_order_holds_for_new_results_and_copies(qtbot):
    view = view_of(qtbot, ResultTable(["name", "value"], ROWS))
    click_heading(qtbot, view, 0)
    view.show_table(ResultTable(["name", "value"], [*ROWS, ("b2", 0.0)]))
    assert names(view) == ["a", "B", "b2", "c", "★ x9", "x10"]
    view.copy("office")
    assert [line.split("\t")[0] for line in QGuiApplication.clipboard().text().splitlines()[1:]] == names(view)


def test_a_model_picked_in_a_sorted_comparison_is_the_one_used(qtbot, bench):
    bench.open(Table.from_columns(COLUMNS))
    qtbot.addWidget(page := ComparisonPage(bench.session))
    page.show()
    page.modes["features"].click()
    qtbot.waitUntil(lambda: page.table.view.model().rowCount() > 1 and not page.lane.busy)
    view = page.table.view
    before = names(view)
    for _click in ("ascending", "descending"):
        click_heading(qtbot, view, 0)
    assert names(view).index("t") != before.index("t")
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place(view, names(view).index("t")))
    click_heading(qtbot, view, 0)
    page.use.click()
    assert bench.document.spec.feature_columns == [bench.document.table.named("t").id]
    page.lane.close()


def test_a_long_table_is_whole_and_its_page_follows_the_keyboard(qtbot):
    rows = [(f"x{k}", k / 7) for k in range(400)]
    rows[200] = (long := "Employment in agriculture (% of total)", 1.0)
    view, page = ResultTableView(""), QScrollArea(widgetResizable=True)
    view.show_table(ResultTable(["term", "estimate"], rows))
    qtbot.addWidget(page)
    page.setWidget(view)
    page.resize(view.fontMetrics().horizontalAdvance(long) + 130, 300)
    page.show()
    assert view.columnWidth(0) >= view.sizeHintForIndex(view.model().index(200, 0)).width()
    assert view.viewport().height() == 400 * view.rowHeight(0)
    view.setCurrentIndex(view.model().index(0, 0))
    qtbot.keyClick(view, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    assert page.verticalScrollBar().value() == page.verticalScrollBar().maximum() > 0


def test_every_statistic_has_a_meaning_and_a_column_that_shares_its_name_has_none(qtbot):
    analysis = analyse(
        Table.from_columns({name: [*cells, nan if name == "y" else 3] for name, cells in COLUMNS.items()})
    )
    comparison = compare(analysis.table, rivals("features", analysis, ()), 5)
    parts = parts_of(Results(analysis, comparison=comparison, with_diagnostics=True))
    tables = {part.title: part for part in parts if not isinstance(part, str)}
    for table in tables.values():
        for row in table.rows:
            for heading, cell in zip(table.header, row, strict=True):
                assert isinstance(cell, str) or Explained in (type(heading), type(row[0])), (table.title, heading)
    model = view_of(qtbot, tables["Coefficients"]).model()
    assert "divided by its standard error" in model.headerData(
        3, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole
    )
    assert model.index(1, 0).data(Qt.ItemDataRole.ToolTipRole) == "<p>t</p>"


def test_p_is_never_written_as_zero():
    table = ResultTable(["term", "p"], [("a", PValue(0.0)), ("b", PValue(3e-20)), ("c", PValue(0.000123))])
    assert aligned(table).split()[3::2] == ["<0.0001", "<0.0001", "0.000123"]
    assert table_formats.as_tabbed(table).split()[3::2] == ["<1e−300", "3e-20", "0.000123"]
    assert table_formats.as_html(table).count("&lt;0.0001") == 2
