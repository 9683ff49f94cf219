"""No width makes a table of results lay itself out for ever, or hide a part of itself."""

import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from engine.text.result_table import ResultTable
from gui.widgets.result_table import ResultTableView


class CountedView(ResultTableView):
    resizes = 0

    def resizeEvent(self, event):
        self.resizes += 1
        if self.resizes < 50:  # Ends a loop, so that the test fails instead of hanging.
            super().resizeEvent(event)


@pytest.mark.parametrize("rows", [3, 12, 30])
@pytest.mark.parametrize("spare_height", [5, 200])
def test_a_table_of_results_settles_at_every_width(qtbot, rows, spare_height):
    view, content, page = CountedView("ANOVA", most_rows=12), QWidget(), QScrollArea(widgetResizable=True)
    view.show_table(ResultTable(["source", "df", "sum of squares", "F"], [("regression", 2, 1234567.8, 2345.6)] * rows))
    QVBoxLayout(content).addWidget(view)
    page.setWidget(content)
    qtbot.addWidget(window := QWidget())
    page.setParent(window)  # The display would echo a window's earlier sizes, late on a busy machine.
    with qtbot.waitExposed(window):
        window.show()
    window.setUpdatesEnabled(False)  # Only the layout is tested, and painting takes most of the time.
    height, scrolled = content.minimumSizeHint().height() + spare_height, set()
    for width in [*range(380, 220, -1), *range(220, 380)]:
        view.resizes = 0
        page.resize(width, height)
        for _level in range(4):
            QCoreApplication.processEvents()
        assert view.resizes < 10, width
        assert view.viewport().height() == min(rows, 12) * view.rowHeight(0), width
        assert view.verticalScrollBar().isVisible() == (rows > 12), width
        too_wide = view.horizontalHeader().length() > view.viewport().width()
        assert view.horizontalScrollBar().isVisible() == too_wide, width
        scrolled.add(too_wide)
    assert scrolled == {False, True}
