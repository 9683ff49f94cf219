"""Painting the cells. Qt's delegate asks the model for eight roles a cell, which from Python takes two frames."""

import re
from functools import lru_cache

from PySide6.QtCore import QLine, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPalette, QPen
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.table.headers import selected_ranges
from gui.table.model import TableModel
from gui.theme import colours, faint

_PAD = 3
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{8,}(e[-+]?\d+)?")


@lru_cache(4096)
def _shortened(text: str) -> str:
    if not _LONG_DECIMAL.fullmatch(text):
        return " ".join(text.splitlines())
    return f"{float(text):.0f}" if 1e5 < abs(float(text)) < 1e15 else f"{float(text):#.6g}".rstrip(".")


def shortened(text: str) -> str:
    """Cutting a long number off at the cell's edge could hide its exponent."""
    return _shortened(text[:200])


def paint_cells(painter: QPainter, view: QTableView, cells: TableModel, area: QRect) -> None:
    rows = _sections(view.verticalHeader(), area.top(), area.bottom())
    columns = _sections(view.horizontalHeader(), area.left(), area.right())
    if not (rows and columns):
        return
    ranges = [(part.top(), part.bottom(), part.left(), part.right()) for part in selected_ranges(view.selectionModel())]
    palette, plain, metrics = view.palette(), view.font(), view.fontMetrics()
    plain_foreground, highlight = palette.color(QPalette.ColorRole.Text), faint(colours().selection, 0.22)
    baseline = (rows[0][2] - 1 - metrics.height()) // 2 + metrics.ascent()
    font_in_use, foreground_in_use = plain, None
    for row, top, height in rows:
        chosen = [(left, right) for first, last, left, right in ranges if first <= row <= last]
        cell_styles = cells.cell_styles(row, [place for place, _left, _width in columns])
        for (place, left, width), (text, at_left, font, foreground, background) in zip(
            columns, cell_styles, strict=True
        ):
            if chosen and any(first <= place <= last for first, last in chosen):
                foreground, background = plain_foreground, highlight
            if background is not None:
                painter.fillRect(left, top, width, height, background)
            if not text:
                continue
            if (font := plain if font is None else font) is not font_in_use:
                painter.setFont(font_in_use := font)
                metrics = QFontMetrics(painter.font())
            if (foreground := plain_foreground if foreground is None else foreground) is not foreground_in_use:
                painter.setPen(foreground_in_use := foreground)
            text, room = shortened(text), width - 1 - 2 * _PAD
            if (needed := metrics.horizontalAdvance(text)) > room:
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
                needed = metrics.horizontalAdvance(text)
            painter.drawText(left + _PAD + (0 if at_left else room - needed), top + baseline, text)
    right, bottom = sum(columns[-1][1:]) - 1, sum(rows[-1][1:]) - 1
    painter.setPen(QColor(colours().grid))
    painter.drawLines(
        [QLine(area.left(), top + height - 1, right, top + height - 1) for _row, top, height in rows]
        + [QLine(left + width - 1, 0, left + width - 1, bottom) for _place, left, width in columns]
    )
    if view.hasFocus() and (here := view.currentIndex()).isValid():
        painter.setPen(QPen(QColor(colours().accent), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(view.visualRect(here).adjusted(1, 1, -1, -1))


def _sections(header: QHeaderView, start: int, end: int) -> list[tuple[int, int, int]]:
    """Each one between these pixels, with its position and size."""
    first, last = header.logicalIndexAt(start), header.logicalIndexAt(end)
    indexes = range(first, (last if last >= 0 else header.count() - 1) + 1) if first >= 0 else ()
    return [(index, header.sectionViewportPosition(index), header.sectionSize(index)) for index in indexes]
