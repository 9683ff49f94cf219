import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter

from engine.data.column import Column
from engine.data.table import Table
from gui.table.bars import example_filter
from gui.table.painting import readable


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
        assert not any(strip.isVisible() and strip.geometry().intersects(cell) for strip in grid.pinned.strips)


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


def test_the_target_stays_beside_its_fitted_value(wide):
    target, results = wide.grid.pinned.target, wide.grid.pinned.results
    assert target.isVisible() and list(target.columns) == [20] and target.geometry().right() + 1 == results.x()


def test_the_target_covers_a_column_that_it_would_cut_too_short_to_read(wide, qtbot):
    grid, target = wide.grid, wide.grid.pinned.target
    grid.go_to(0, 1)
    grid.horizontalScrollBar().setValue(0)
    edge = grid.pinned.results.x() - grid.viewport().x() - grid.columnWidth(20)
    grid.setColumnWidth(1, edge - 20 - grid.columnWidth(0))
    grid.updateGeometries()
    assert target.x() - grid.viewport().x() == grid.columnViewportPosition(2) == edge - 20
    qtbot.mouseClick(target, Qt.MouseButton.LeftButton, pos=spot_in_row(grid, 3) - QPoint(10, 0))
    assert grid.currentIndex() == grid.model().index(3, 20)
    grid.go_to(3, 2)
    assert grid.columnViewportPosition(3) == target.x() - grid.viewport().x()


def test_no_part_of_a_number_is_painted(wide, monkeypatch):
    grid, painted, draw = wide.grid, [], QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda painter, *given: painted.append(given) or draw(painter, *given))
    for across in range(100, 160, 6):
        grid.horizontalScrollBar().setValue(across)
        painted.clear()
        grid.viewport().grab()
        low, high = (
            edge - grid.viewport().x() for edge in (grid.pinned.first.geometry().right(), grid.pinned.target.x())
        )
        numbers = [(x, text) for x, _y, text in painted if text not in ("", "…")]
        assert numbers and all(len(text) == 2 and text.isdigit() for _x, text in numbers)
        assert all(low < x <= high - grid.fontMetrics().horizontalAdvance(text) for x, text in numbers)


@pytest.mark.parametrize(
    ("text", "shown"),
    [("3.0999999046325684", "3.1"), ("1.1314021348953247", "1.13140"), ("⚠ -3658226.5", "⚠ -3,658,226.5")]
    + [(text, text) for text in ("3.10", "2027-01-01", "012345", "0.12345")],
)
def test_numbers_are_painted_to_be_read(text, shown):
    assert readable(text, grouped=True) == shown


def test_the_filters_example_is_of_the_open_table(wide):
    table = wide.grid.cells.table
    assert example_filter(table) == f"x0 > {table.named('x0').text(0)}"


def test_the_filters_example_has_no_exponent():
    assert example_filter(Table.of([Column(0, "sales", np.array([2563803.0, 1930310.0]))])) == "sales > 2563800"


def test_the_first_column_stays_in_sight_when_only_the_results_overflow(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,3\n2,5\n3,8\n4,\n")
    user = start(path)
    user.wait()
    grid = user.grid
    grid.setColumnWidth(1, grid.viewport().width() - grid.columnWidth(0) - 10)
    grid.updateGeometries()
    grid.horizontalScrollBar().setValue(12)
    assert [strip.isVisible() for strip in grid.pinned.strips] == [True, False, False]
