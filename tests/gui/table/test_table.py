"""The table, driven by keys and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeySequence, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from pytest import approx

from engine import background
from engine.data.table import Table
from engine.project.cell_edits import blank_table
from gui.table.panel import TablePanel

USERS = [24, 93, 154, 370, 746, 868, 1809, 1308]
VIEWS = [235, 375, 568, 931, 1497, 1542, 3176, 2155]
SESSIONS = [103, 221, 306, 539, 1010, 1127, 2307, 1587]
TIP = Qt.ItemDataRole.ToolTipRole
ACROSS = Qt.Orientation.Horizontal


class ResultTable:
    def __init__(self, bench, panel):
        self.bench, self.panel, self.view, self.model = bench, panel, panel.view, panel.model
        self.history = bench.document.history

    def type(self, text):
        keys = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab, "↓": Qt.Key.Key_Down, "⎋": Qt.Key.Key_Escape}
        for character in text:
            QTest.keyClick(QApplication.focusWidget(), keys.get(character, character))
        self.settle()

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(keys))
        self.settle()

    def choose(self, text):
        actions = [action for action in self.panel.edit_actions + self.panel.data_actions if action]
        actions += [inner for action in actions if action.menu() for inner in action.menu().actions()]
        next(action for action in actions if action.iconText() == text).trigger()
        self.settle()

    def settle(self):
        while self.panel.lane.busy:
            self.panel.lane.wait()
        self.bench.session.lane.wait()

    def row(self, row):
        return [self.model.index(row, column).data() for column in range(self.model.columnCount())]

    def column(self, column):
        return [self.model.index(row, column).data() for row in range(self.model.rowCount())]

    def names(self):
        return [self.model.headerData(column, ACROSS) for column in range(self.model.columnCount())]

    def cursor(self):
        return self.view.currentIndex().row(), self.view.currentIndex().column()

    def heading(self, column):
        return QPoint(self.view.names.sectionViewportPosition(column) + 20, 10)


@pytest.fixture
def table(bench, qtbot):
    panel = TablePanel(bench.session, bench.selection)
    qtbot.addWidget(panel)
    panel.resize(380, 640)
    with qtbot.waitActive(panel):
        panel.show()
        panel.activateWindow()
    panel.setFocus()
    bench.open(Table.from_columns({"users": USERS, "views": VIEWS, "sessions": SESSIONS}))
    bench.playback.pause()
    yield ResultTable(bench, panel)
    panel.lane.close()


@pytest.fixture(params=["at once", "in the background"])
def either_way(request, monkeypatch):
    if request.param == "in the background":
        monkeypatch.setattr(background, "QUICK_CELLS", 0)


def exact(sessions=SESSIONS):
    return np.linalg.lstsq(np.column_stack([np.ones(8), USERS, VIEWS]), sessions)[0]


def test_the_sample_shows_whole_with_its_results(table):
    assert table.names() == ["users", "views", "sessions", "fitted", "residual"]
    fitted = exact() @ [1, 24, 235]
    assert [float(text) for text in table.row(0)] == approx([24, 235, 103, fitted, 103 - fitted], abs=0.006)
    assert table.view.names.length() <= table.view.viewport().width()
    assert [table.model.part(column) for column in range(3)] == ["feature", "feature", "target"]
    assert not table.model.setData(table.model.index(0, 3), "1")


def test_results_are_blank_until_they_follow_an_edit(table):
    assert table.model.setData(table.model.index(0, 2), "500")
    assert table.row(0) == ["24", "235", "500", "", ""]
    table.settle()
    assert float(table.row(0)[3]) == approx(exact([500, *SESSIONS[1:]]) @ [1, 24, 235], abs=0.006)


def test_typing_a_row_under_the_last_gives_a_forecast(table):
    table.view.go_to(7, 0)
    table.type("↓↓↓1000\t2000\n")
    assert float(table.row(8)[3]) == approx(exact() @ [1, 1000, 2000], abs=0.006)
    assert table.model.state(8) == "forecast"
    assert (table.model.rowCount(), table.cursor()) == (10, (9, 0))
    table.history.undo()
    assert (table.model.rowCount(), table.row(8)[:2]) == (9, ["1000", ""])


def test_results_that_arrive_while_typing_leave_the_typing_alone(table):
    table.model.setData(table.model.index(3, 2), "500")
    table.type("12")
    table.type("3")
    table.panel.commit_editing()
    assert table.row(0)[0] == "123"
    table.type("9⎋")
    assert table.row(0)[0] == "123"


def test_a_typo_stays_as_typed_and_its_row_is_left_out(table):
    table.type("<b>2o\n")
    assert table.row(0) == ["<b>2o", "235", "103", "", ""]
    tip = QTextDocument()
    tip.setHtml(table.model.index(0, 0).data(TIP))
    assert "“<b>2o” is not a number" in tip.toPlainText()
    assert "left out" in tip.toPlainText()
    assert table.bench.session.snapshot.current.design.used.sum() == 7


def test_an_input_method_works_from_the_first_keystroke(table):
    table.bench.open(blank_table())
    assert table.view.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    finished = QInputMethodEvent()
    finished.setCommitString("東京")
    for event in (QInputMethodEvent("と", []), QInputMethodEvent("とうきょう", []), finished):
        QApplication.sendEvent(QApplication.focusWidget(), event)
    table.type("\n")
    assert (table.row(0)[0], table.model.table.columns[0].kind) == ("東京", "text")


def test_tab_wraps_round_and_lets_the_focus_out_at_the_end(table):
    table.view.go_to(6, 2)
    table.type("\t")
    assert table.cursor() == (7, 0)
    table.type("\t\t\t")
    assert not table.view.hasFocus()
    assert table.model.rowCount() == 8


def test_pasting_past_the_edge_grows_the_table_in_one_step(table, either_way):
    QGuiApplication.clipboard().setText("1\t2\r\n3\t4\r\n")
    table.view.go_to(7, 2)
    table.press("Ctrl+V")
    assert [table.row(row)[:4] for row in (7, 8)] == [["1308", "2155", "1", "2"], ["", "", "3", "4"]]
    assert table.model.rowCount() == 9
    table.history.undo()
    assert (table.model.rowCount(), table.model.columnCount(), table.row(7)[2]) == (8, 5, "1587")


def test_an_empty_table_takes_names_from_a_paste(table, either_way):
    table.bench.open(blank_table())
    QGuiApplication.clipboard().setText("面積\t価格\n1\t3\n2\t5\n3\t7\n")
    table.press("Ctrl+V")
    assert table.names()[:2] == ["面積", "価格"]
    assert table.bench.session.snapshot.current.estimates == approx([1, 2])


def test_cut_and_paste_moves_a_row_without_its_results(table, either_way):
    table.view.selectRow(1)
    table.press("Ctrl+X")
    copied = QGuiApplication.clipboard().text().split("\t")
    assert list(map(float, copied[:4])) == approx([93, 375, 221, exact() @ [1, 93, 375]], rel=1e-12)
    assert table.row(1) == [""] * 5
    table.view.go_to(0, 0)
    table.press("Ctrl+V")
    assert (table.row(0)[:3], table.model.columnCount()) == (["93", "375", "221"], 5)


def test_the_selection_is_shared_both_ways_and_follows_a_sort(table, either_way):
    table.view.selectRow(2)
    assert list(table.bench.selection.rows) == [2]
    table.bench.selection.select(np.array([0, 6]))
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [0, 6]
    table.choose("Sort Descending")
    assert table.column(0) == [str(users) for users in sorted(USERS, reverse=True)]
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [0, 7]
    table.press("Ctrl+-")
    assert table.column(0) == ["1308", "868", "746", "370", "154", "93"]
    table.history.setIndex(0)
    assert table.column(0) == list(map(str, USERS))


def test_a_background_command_never_undoes_what_was_typed_meanwhile(table, monkeypatch):
    monkeypatch.setattr(background, "QUICK_CELLS", 0)
    next(each for each in table.panel.data_actions if each and each.text() == "Sort D&escending").trigger()
    table.model.setData(table.model.index(0, 0), "25")
    table.settle()
    assert table.column(0)[:2] == ["25", "93"]
    assert "was not done" in table.panel.notice.text()


def test_double_clicking_a_header_renames_and_names_stay_unique(table):
    for name, expected in (("page views\n", "page views"), ("users\n", "page views"), ("other⎋", "page views")):
        QTest.mouseClick(table.view.names.viewport(), Qt.MouseButton.LeftButton, pos=table.heading(1))
        QTest.mouseDClick(table.view.names.viewport(), Qt.MouseButton.LeftButton, pos=table.heading(1))
        table.type(name)
        assert table.names()[1] == expected
    assert "already a column" in table.panel.notice.text()
    assert table.view.hasFocus()


def test_a_header_tooltip_sums_the_column_up(table):
    tip = table.model.headerData(0, ACROSS, TIP)
    assert f"Count: 8\nMissing: 0\nMean: 671.5\nSD: {np.std(USERS, ddof=1):.2f}\nRange: 24 to 1,809" in tip


def test_a_header_menu_acts_on_the_column_under_the_pointer(table):
    table.view.names.customContextMenuRequested.emit(table.heading(1))
    menu = next(menu for menu in table.panel.findChildren(QMenu) if menu.isVisible())
    next(action for action in menu.actions() if action.iconText() == "Delete Columns").trigger()
    menu.close()
    assert table.names() == ["users", "sessions", "fitted", "residual"]


def test_a_computed_column_follows_its_inputs_and_leaves_the_target_alone(table, either_way):
    table.choose("Add Computed Column")
    table.type("view / users\n")
    assert "no column “view”" in table.panel.notice.text()
    table.press("Ctrl+A")
    table.type("views / users\n")
    table.model.setData(table.model.index(0, 0), "47")
    table.settle()
    assert (table.names()[3], table.row(0)[3]) == ("views / users", "5")
    assert table.bench.session.snapshot.current.target.name == "sessions"
    assert not table.model.setData(table.model.index(0, 3), "1")
    table.view.go_to(0, 0)
    table.choose("Delete Columns")
    assert table.row(0)[2] == "5"
    assert "No longer computed" in table.panel.notice.text()


def test_rows_are_excluded_by_filter_and_by_hand(table):
    table.press("Ctrl+Shift+L")
    table.type("users < 1000\n")
    table.press("Ctrl+K")
    assert [table.model.state(row) for row in (0, 1, 6)] == ["excluded", "", "filtered"]
    assert list(table.bench.session.snapshot.current.design.rows) == [1, 2, 3, 4, 5]
    table.press("Ctrl+Shift+L")
    table.type("x⎋")
    assert table.panel.filter_bar.field.text() == "users < 1000"
    table.history.setIndex(0)
    assert not table.panel.filter_bar.isVisible()


def test_find_wraps_round_the_table(table, either_way):
    table.press("Ctrl+F")
    table.type("30\n")
    places = [table.cursor()]
    for _ in range(3):
        table.type("\n")
        places.append(table.cursor())
    assert places == [(2, 2), (6, 2), (7, 0), (2, 2)]


def test_a_table_can_be_emptied_and_built_up_again(table):
    table.press("Ctrl+A")
    table.press("Ctrl+-")
    for _ in range(3):
        table.choose("Delete Columns")
    assert (table.model.rowCount(), table.names()) == (0, ["fitted", "residual"])
    for action in table.panel.edit_actions:
        if action:
            QGuiApplication.clipboard().clear()
            action.trigger()
    table.choose("Add Column")
    table.type("x\n")
    table.choose("Add Row")
    table.type("5\n")
    assert (table.names()[0], table.column(0)) == ("x", ["5", ""])


def test_the_model_keeps_qts_rules(table, qtmodeltester):
    qtmodeltester.check(table.model, force_py=True)
    table.choose("Insert Rows Above")
    assert table.column(0)[:2] == ["", "24"]
