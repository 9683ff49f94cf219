"""The table, driven by keys and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeySequence, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from pytest import approx

from engine.data.entry import blank_table
from engine.data.table import Table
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
