"""The table, driven by keys and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeySequence, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from pytest import approx

from engine.data.table import Table
from engine.project.cell_edits import blank_table
from gui.table import editor
from gui.table.panel import TablePanel

USERS = [24, 93, 154, 370, 746, 868, 1809, 1308]
VIEWS = [235, 375, 568, 931, 1497, 1542, 3176, 2155]
SESSIONS = [103, 221, 306, 539, 1010, 1127, 2307, 1587]
TIP = Qt.ItemDataRole.ToolTipRole
ACROSS = Qt.Orientation.Horizontal


class Sheet:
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
def sheet(bench, qtbot):
    panel = TablePanel(bench.session, bench.selection)
    qtbot.addWidget(panel)
    panel.resize(380, 640)
    with qtbot.waitActive(panel):
        panel.show()
        panel.activateWindow()
    panel.setFocus()
    bench.open(Table.from_columns({"users": USERS, "views": VIEWS, "sessions": SESSIONS}))
    bench.playback.pause()
    yield Sheet(bench, panel)
    panel.lane.close()


@pytest.fixture(params=["at once", "in the background"])
def either_way(request, monkeypatch):
    if request.param == "in the background":
        monkeypatch.setattr(editor, "QUICK_CELLS", 0)


def exact(sessions=SESSIONS):
    return np.linalg.lstsq(np.column_stack([np.ones(8), USERS, VIEWS]), sessions)[0]


def test_the_sample_shows_whole_with_its_results(sheet):
    assert sheet.names() == ["users", "views", "sessions", "fitted", "residual"]
    fitted = exact() @ [1, 24, 235]
    assert [float(text) for text in sheet.row(0)] == approx([24, 235, 103, fitted, 103 - fitted], abs=0.006)
    assert sheet.view.names.length() <= sheet.view.viewport().width()
    assert [sheet.model.part(column) for column in range(3)] == ["feature", "feature", "target"]
    assert not sheet.model.setData(sheet.model.index(0, 3), "1")


def test_results_are_blank_until_they_follow_an_edit(sheet):
    assert sheet.model.setData(sheet.model.index(0, 2), "500")
    assert sheet.row(0) == ["24", "235", "500", "", ""]
    sheet.settle()
    assert float(sheet.row(0)[3]) == approx(exact([500, *SESSIONS[1:]]) @ [1, 24, 235], abs=0.006)


def test_typing_a_row_under_the_last_gives_a_forecast(sheet):
    sheet.view.go_to(7, 0)
    sheet.type("↓↓↓1000\t2000\n")
    assert float(sheet.row(8)[3]) == approx(exact() @ [1, 1000, 2000], abs=0.006)
    assert sheet.model.state(8) == "forecast"
    assert (sheet.model.rowCount(), sheet.cursor()) == (10, (9, 0))
    sheet.history.undo()
    assert (sheet.model.rowCount(), sheet.row(8)[:2]) == (9, ["1000", ""])


def test_results_that_arrive_while_typing_leave_the_typing_alone(sheet):
    sheet.model.setData(sheet.model.index(3, 2), "500")
    sheet.type("12")
    sheet.type("3")
    sheet.panel.commit_editing()
    assert sheet.row(0)[0] == "123"
    sheet.type("9⎋")
    assert sheet.row(0)[0] == "123"


def test_a_slip_stays_as_typed_and_its_row_is_left_out(sheet):
    sheet.type("<b>2o\n")
    assert sheet.row(0) == ["<b>2o", "235", "103", "", ""]
    tip = QTextDocument()
    tip.setHtml(sheet.model.index(0, 0).data(TIP))
    assert "“<b>2o” is not a number" in tip.toPlainText()
    assert "left out" in tip.toPlainText()
    assert sheet.bench.session.analysis.design.used.sum() == 7


def test_an_input_method_works_from_the_first_keystroke(sheet):
    sheet.bench.open(blank_table())
    assert sheet.view.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    finished = QInputMethodEvent()
    finished.setCommitString("東京")
    for event in (QInputMethodEvent("と", []), QInputMethodEvent("とうきょう", []), finished):
        QApplication.sendEvent(QApplication.focusWidget(), event)
    sheet.type("\n")
    assert (sheet.row(0)[0], sheet.model.table.columns[0].kind) == ("東京", "text")


def test_tab_wraps_round_and_lets_the_focus_out_at_the_end(sheet):
    sheet.view.go_to(6, 2)
    sheet.type("\t")
    assert sheet.cursor() == (7, 0)
    sheet.type("\t\t\t")
    assert not sheet.view.hasFocus()
    assert sheet.model.rowCount() == 8


def test_pasting_past_the_edge_grows_the_table_in_one_step(sheet, either_way):
    QGuiApplication.clipboard().setText("1\t2\r\n3\t4\r\n")
    sheet.view.go_to(7, 2)
    sheet.press("Ctrl+V")
    assert [sheet.row(row)[:4] for row in (7, 8)] == [["1308", "2155", "1", "2"], ["", "", "3", "4"]]
    assert sheet.model.rowCount() == 9
    sheet.history.undo()
    assert (sheet.model.rowCount(), sheet.model.columnCount(), sheet.row(7)[2]) == (8, 5, "1587")


def test_an_empty_table_takes_names_from_a_paste(sheet, either_way):
    sheet.bench.open(blank_table())
    QGuiApplication.clipboard().setText("面積\t価格\n1\t3\n2\t5\n3\t7\n")
    sheet.press("Ctrl+V")
    assert sheet.names()[:2] == ["面積", "価格"]
    assert sheet.bench.session.analysis.estimates == approx([1, 2])


def test_cut_and_paste_moves_a_row_without_its_results(sheet, either_way):
    sheet.view.selectRow(1)
    sheet.press("Ctrl+X")
    copied = QGuiApplication.clipboard().text().split("\t")
    assert list(map(float, copied[:4])) == approx([93, 375, 221, exact() @ [1, 93, 375]], rel=1e-12)
    assert sheet.row(1) == [""] * 5
    sheet.view.go_to(0, 0)
    sheet.press("Ctrl+V")
    assert (sheet.row(0)[:3], sheet.model.columnCount()) == (["93", "375", "221"], 5)


def test_the_selection_is_shared_both_ways_and_follows_a_sort(sheet, either_way):
    sheet.view.selectRow(2)
    assert list(sheet.bench.selection.rows) == [2]
    sheet.bench.selection.select(np.array([0, 6]))
    assert [index.row() for index in sheet.view.selectionModel().selectedRows()] == [0, 6]
    sheet.choose("Sort Descending")
    assert sheet.column(0) == [str(users) for users in sorted(USERS, reverse=True)]
    assert [index.row() for index in sheet.view.selectionModel().selectedRows()] == [0, 7]
    sheet.press("Ctrl+-")
    assert sheet.column(0) == ["1308", "868", "746", "370", "154", "93"]
    sheet.history.setIndex(0)
    assert sheet.column(0) == list(map(str, USERS))


def test_a_background_command_never_undoes_what_was_typed_meanwhile(sheet, monkeypatch):
    monkeypatch.setattr(editor, "QUICK_CELLS", 0)
    sheet.panel.data_actions[-2].trigger()
    sheet.model.setData(sheet.model.index(0, 0), "25")
    sheet.settle()
    assert sheet.column(0)[:2] == ["25", "93"]
    assert "was not done" in sheet.panel.notice.text()


def test_double_clicking_a_header_renames_and_names_stay_unique(sheet):
    for name, expected in (("page views\n", "page views"), ("users\n", "page views"), ("other⎋", "page views")):
        QTest.mouseClick(sheet.view.names.viewport(), Qt.MouseButton.LeftButton, pos=sheet.heading(1))
        QTest.mouseDClick(sheet.view.names.viewport(), Qt.MouseButton.LeftButton, pos=sheet.heading(1))
        sheet.type(name)
        assert sheet.names()[1] == expected
    assert "already a column" in sheet.panel.notice.text()
    assert sheet.view.hasFocus()


def test_a_header_tooltip_sums_the_column_up(sheet):
    tip = sheet.model.headerData(0, ACROSS, TIP)
    assert f"Count: 8\nMissing: 0\nMean: 671.5\nSD: {np.std(USERS, ddof=1):.2f}\nRange: 24 to 1,809" in tip


def test_a_header_menu_acts_on_the_column_under_the_pointer(sheet):
    sheet.view.names.customContextMenuRequested.emit(sheet.heading(1))
    menu = next(menu for menu in sheet.panel.findChildren(QMenu) if menu.isVisible())
    next(action for action in menu.actions() if action.iconText() == "Delete Columns").trigger()
    menu.close()
    assert sheet.names() == ["users", "sessions", "fitted", "residual"]


def test_a_computed_column_follows_its_inputs_and_leaves_the_target_alone(sheet, either_way):
    sheet.choose("Add Computed Column")
    sheet.type("view / users\n")
    assert "no column “view”" in sheet.panel.notice.text()
    sheet.press("Ctrl+A")
    sheet.type("views / users\n")
    sheet.model.setData(sheet.model.index(0, 0), "47")
    sheet.settle()
    assert (sheet.names()[3], sheet.row(0)[3]) == ("views / users", "5")
    assert sheet.bench.session.analysis.target.name == "sessions"
    assert not sheet.model.setData(sheet.model.index(0, 3), "1")
    sheet.view.go_to(0, 0)
    sheet.choose("Delete Columns")
    assert sheet.row(0)[2] == "5"
    assert "No longer computed" in sheet.panel.notice.text()


def test_rows_are_excluded_by_filter_and_by_hand(sheet):
    sheet.press("Ctrl+Shift+L")
    sheet.type("users < 1000\n")
    sheet.press("Ctrl+K")
    assert [sheet.model.state(row) for row in (0, 1, 6)] == ["excluded", "", "filtered"]
    assert list(sheet.bench.session.analysis.design.rows) == [1, 2, 3, 4, 5]
    sheet.press("Ctrl+Shift+L")
    sheet.type("x⎋")
    assert sheet.panel.filter_bar.field.text() == "users < 1000"
    sheet.history.setIndex(0)
    assert not sheet.panel.filter_bar.isVisible()


def test_find_goes_round_the_table(sheet, either_way):
    sheet.press("Ctrl+F")
    sheet.type("30\n")
    places = [sheet.cursor()]
    for _ in range(3):
        sheet.type("\n")
        places.append(sheet.cursor())
    assert places == [(2, 2), (6, 2), (7, 0), (2, 2)]


def test_a_table_can_be_emptied_and_built_up_again(sheet):
    sheet.press("Ctrl+A")
    sheet.press("Ctrl+-")
    for _ in range(3):
        sheet.choose("Delete Columns")
    assert (sheet.model.rowCount(), sheet.names()) == (0, ["fitted", "residual"])
    for action in sheet.panel.edit_actions:
        if action:
            QGuiApplication.clipboard().clear()
            action.trigger()
    sheet.choose("Add Column")
    sheet.type("x\n")
    sheet.choose("Add Row")
    sheet.type("5\n")
    assert (sheet.names()[0], sheet.column(0)) == ("x", ["5", ""])


def test_the_model_keeps_qts_rules(sheet, qtmodeltester):
    qtmodeltester.check(sheet.model, force_py=True)
    sheet.choose("Insert Rows Above")
    assert sheet.column(0)[:2] == ["", "24"]
