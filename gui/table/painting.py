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
_FIGURE, _THOUSANDS = re.compile(r"\W*\d"), re.compile(r"^((?:⚠ )?-?)([1-9]\d{3,14})(?=(\.\d*)?$)")


@lru_cache(4096)
def _readable(text: str, grouped: bool) -> str:
    if _LONG_DECIMAL.fullmatch(text):
        value = float(text)
        text = f"{value:.0f}" if 1e5 < abs(value) < 1e15 else f"{value:#.6g}".rstrip(".")
        text = f"{value:.6g}" if "." in text and text.endswith("00") else text  # 3.1 is stored as 3.0999999046.
    if grouped:
        text = _THOUSANDS.sub(lambda found: f"{found[1]}{int(found[2]):,}", text)
    return " ".join(text.splitlines())


def readable(text: str, grouped: bool) -> str:
    """On one line, with long decimals rounded and, if `grouped`, with separators between the thousands."""
    return _readable(text[:200], grouped)


def fitting(text: str, metrics: QFontMetrics, room: int, at_left: bool, covered: bool) -> str:
    """For a text that is too long. A part of a number or date would read as another, so none of it is shown."""
    if not at_left and (covered or _FIGURE.match(text)):
        text = "…" if covered else "###"
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)


def paint_cells(
    painter: QPainter,
    view: QTableView,
    cells: TableModel,
    area: QRect,
    uncovered: tuple[int, int] | None = None,
    margin: int = 0,
) -> None:
    """A column that reaches beyond the `uncovered` pixels is painted in what is left of it.

    The first column is widened to the left by `margin`.
    """
    rows = _sections(view.verticalHeader(), area.top(), area.bottom())
    columns = _sections(view.horizontalHeader(), area.left(), area.right())
    whole = {place: width for place, _left, width in columns}
    if uncovered:
        ends = ((place, max(left, uncovered[0]), min(left + width, uncovered[1])) for place, left, width in columns)
        columns = [(place, left, right - left) for place, left, right in ends if right > left]
    if not (rows and columns):
        return
    place, left, width = columns[0]
    columns[0], area = (place, left - margin, width + margin), area.adjusted(-margin, 0, 0, 0)
    ranges = [(part.top(), part.bottom(), part.left(), part.right()) for part in selected_ranges(view.selectionModel())]
    palette, plain, metrics = view.palette(), view.font(), view.fontMetrics()
    plain_foreground, highlight = palette.color(QPalette.ColorRole.Text), faint(colours().selection, 0.22)
    baseline = (rows[0][2] - 1 - metrics.height()) // 2 + metrics.ascent()
    font_in_use, foreground_in_use, grouped = plain, None, set(filter(cells.is_grouped, whole))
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
            text, room = readable(text, place in grouped), width - 1 - 2 * _PAD
            if (needed := metrics.horizontalAdvance(text)) > room:
                text = fitting(text, metrics, room, at_left, width < whole[place])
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
