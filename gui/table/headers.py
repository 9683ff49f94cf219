"""Row numbers and column names. Qt's own painting asks about every cell of a selected column, which takes seconds."""

from PySide6.QtCore import QItemSelectionModel, QItemSelectionRange, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from engine.data.column import KIND_NAMES
from engine.text.translation import _
from gui.table.model import TableModel
from gui.theme import colours, faint
from gui.widgets.controls import LEFT, RIGHT

_PAD = 4


def selected_ranges(selection_model: QItemSelectionModel) -> list[QItemSelectionRange]:
    selection = selection_model.selection()
    return [selection.at(index) for index in range(selection.count())]


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, model: TableModel, parent: QWidget) -> None:
        super().__init__(orientation, parent)
        self._model = model
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def _paint_background(self, painter: QPainter, rect: QRect, selected: bool) -> None:
        painter.fillRect(rect, QColor(colours().panel))
        if selected:
            painter.fillRect(rect, faint(colours().selection, 0.2))
        painter.setPen(QColor(colours().grid))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())


class RowHeader(_Header):
    def __init__(self, model: TableModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, model, parent)
        self.setAccessibleName(_("Row numbers"))
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 8)

    def sizeHint(self) -> QSize:
        future = self._model.rowCount() - self._model.data_rows
        widest = max(f"+{future}", f"{self._model.rowCount():02}", key=len)
        return QSize(self.fontMetrics().horizontalAdvance(f"→{widest}") + 2 * _PAD, 0)

    def paintSection(self, painter: QPainter, rect: QRect, row: int) -> None:
        theme = colours()
        self._paint_background(painter, rect, self._model.is_selected(row))
        marks = {"left_out": ("!", theme.warning), "forecast": ("→", theme.forecast), "": ("", theme.muted)}
        marks |= {"future": ("?", theme.forecast), "held_out": ("□", theme.held_out)}
        sign, colour = marks.get(self._model.state(row), ("×", theme.muted))
        inside = rect.adjusted(_PAD - 1, 0, -_PAD, 0)
        painter.setPen(QColor(colour))
        painter.drawText(inside, LEFT, sign)
        painter.drawText(inside, RIGHT, self._model.headerData(row, Qt.Orientation.Vertical))


class ColumnHeader(_Header):
    """Each name, and under it what the column is to the model."""

    def __init__(self, model: TableModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, model, parent)
        self.setAccessibleName(_("Column names"))
        self.uncovered = 0, 0
        """The pixels from and to which the scrolling columns are seen."""

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + QFontMetrics(self._small()).height() + 2 * _PAD)

    def width_for(self, index: int) -> int:
        name = self._model.headerData(index, Qt.Orientation.Horizontal)
        captions = [
            QFontMetrics(self._small()).horizontalAdvance(text) for text in (_("feature"), self._caption(index))
        ]
        return max(self.fontMetrics().horizontalAdvance(name), *captions) + 2 * _PAD + 2

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        low, high = self.uncovered
        self.paint_name(painter, rect.intersected(QRect(low, rect.top(), high - low, rect.height())), index)

    def paint_name(self, painter: QPainter, rect: QRect, index: int) -> None:
        theme, column = colours(), self._model.column_at(index)
        ranges = selected_ranges(self.selectionModel())
        self._paint_background(painter, rect, any(part.left() <= index <= part.right() for part in ranges))
        parts = {"target": theme.text, "feature": theme.data, "time": theme.data, "result": theme.exact}
        colour = parts.get(self._model.part(index))
        if colour:
            painter.fillRect(rect.adjusted(0, rect.height() - 2, -1, 0), QColor(colour))
        line = rect.adjusted(_PAD, _PAD - 1, -_PAD, 0)
        name = self._model.headerData(index, Qt.Orientation.Horizontal) or ""
        for text, font, foreground in ((name, self.font(), theme.text), (self._caption(index), self._small(), colour)):
            metrics = QFontMetrics(font)
            line.setHeight(metrics.height())
            painter.setFont(font)
            painter.setPen(QColor(foreground or theme.muted))
            text = metrics.elidedText(" ".join(text.splitlines()), Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, LEFT if column is not None and column.kind == "text" else RIGHT, text)
            line.translate(0, line.height())

    def _caption(self, index: int) -> str:
        column = self._model.column_at(index)
        if column is None:
            return _("exact")
        parts = {"target": _("target"), "feature": _("feature"), "weights": _("weights"), "time": _("time")}
        return "ƒ " * bool(column.formula) + parts.get(self._model.part(index), _(KIND_NAMES[column.kind]))

    def _small(self) -> QFont:
        font = self.font()
        font.setPointSizeF(max(7.0, font.pointSizeF() * 0.85))
        return font
