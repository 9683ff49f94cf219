"""A marked cell in the window: its tooltip, the buttons for its readings, and naming other codes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QTableView

AGES = "age,rate,y\n34,5%,1\n51,7%,3\n-999,6%,2\n45,6.5,5\n62,9%,4\n29,8%,7\n40,4%,6\n"


def test_the_bar_asks_about_each_column_in_turn_and_other_codes_can_be_named(start, tmp_path):
    (path := tmp_path / "ages.csv").write_text(AGES)
    user = start(path)
    window = user.window
    cells = window.findChild(QTableView, "data_table").model()

    def tip(row, place):
        return cells.index(row, place).data(Qt.ItemDataRole.ToolTipRole)

    assert "code for a missing value" in tip(2, 0)
    assert "6.5% or 650%" in tip(3, 1)
    for label in ("-999 is a value", "Read as 6.5%"):
        user.click(window.bar.buttons[label])
        user.wait()
    assert not window.bar.isVisible()
    assert [column.count for column in window.document.table.columns] == [7, 7, 7]

    user.trigger("missing_codes")
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("-999, 29")
    dialog.accept()
    user.wait()
    assert window.document.table.columns[0].count == 5
    assert "stands for a missing value" in tip(5, 0)
    user.trigger("undo")
    user.wait()
    assert window.document.table.columns[0].count == 7
