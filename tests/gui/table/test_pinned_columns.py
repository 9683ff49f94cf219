import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent


@pytest.fixture
def wide(start, tmp_path):
    numbers = np.random.default_rng(1).integers(10, 99, (60, 20))
    lines = ["name," + ",".join(f"x{k}" for k in range(20))]
    lines += [f"row{row}," + ",".join(map(str, values)) for row, values in enumerate(numbers)]
    (path := tmp_path / "wide.csv").write_text("\n".join(lines))
    user = start(path)
    user.wait()
    user.grid.go_to(0, 10)
    return user


def spot_in_row(grid, row):
    return QPoint(20, grid.names.height() + grid.rowViewportPosition(row) + 8)


def test_the_name_and_the_fitted_value_stay_in_sight(wide):
    grid, pinned = wide.grid, wide.grid.pinned

    def seen(strip):
        return grid.grab(strip.geometry().adjusted(1, 0, -1, 0)).toImage()

    names, results = seen(pinned.first), seen(pinned.results)
    assert pinned.first.isVisible() and pinned.results.isVisible() and pinned.results.columns[0] == 21
    grid.horizontalScrollBar().setValue(0)
    assert not pinned.first.isVisible() and seen(pinned.first) == names
    grid.horizontalScrollBar().setValue(grid.names.sectionPosition(21) - pinned.results.x() + grid.viewport().x())
    assert not pinned.results.isVisible() and seen(pinned.results) == results


def test_the_cursor_is_never_under_them(wide, qtbot):
    grid = wide.grid
    grid.setColumnWidth(5, grid.viewport().width() - 20)
    grid.updateGeometries()
    for key in [Qt.Key.Key_Left] * 9 + [Qt.Key.Key_Right] * 19:
        qtbot.keyClick(grid, key)
        cell = grid.visualRect(grid.currentIndex()).translated(grid.viewport().pos())
        assert grid.viewport().geometry().contains(cell)
        assert not any(
            s.isVisible() and s.geometry().intersects(cell) for s in (grid.pinned.first, grid.pinned.results)
        )


def test_a_pinned_cell_is_clicked_and_typed_in(wide, qtbot):
    grid, across = wide.grid, wide.grid.horizontalScrollBar().value()
    for strip, column in ((grid.pinned.results, 21), (grid.pinned.first, 0)):
        qtbot.mouseClick(strip, Qt.MouseButton.LeftButton, pos=spot_in_row(grid, 3))
        assert grid.currentIndex() == grid.model().index(3, column)
        assert grid.horizontalScrollBar().value() == across
    before = [column.listed() for column in grid.cells.table.columns]
    qtbot.keyClick(grid, "z")
    assert grid.editor.x() == 0 and not grid.pinned.first.isVisible()
    qtbot.keyClick(grid.editor, Qt.Key.Key_Return)
    wide.wait()
    before[0][3] = "z"
    assert [column.listed() for column in grid.cells.table.columns] == before


def test_a_pinned_header_has_its_own_columns_menu(wide, qapp):
    strip, spot = wide.grid.pinned.first, QPoint(20, 8)
    qapp.sendEvent(strip, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, strip.mapToGlobal(spot)))
    qapp.activePopupWidget().close()
    assert [list(area.columns) for area in wide.grid.areas()] == [[0]]


def test_nothing_is_pinned_over_a_table_that_fits(user):
    assert not user.grid.pinned.first.isVisible() and not user.grid.pinned.results.isVisible()
