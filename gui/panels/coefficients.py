"""Descent's coefficients beside the exact ones. Typing over one sets it by hand."""

from dataclasses import replace
from math import isfinite, nan
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.output.descent_tables import descent_table
from engine.text.result_table import ResultTable
from engine.text.translation import _
from gui.state.playback import Playback
from gui.theme import colours
from gui.widgets.controls import typed_number
from gui.widgets.result_table import Index, ResultTableModel, ResultTableView
from gui.widgets.throttle import Throttle

_DESCENT, _EXACT = 1, 2
_Role = Qt.ItemDataRole
_EDIT, _FOREGROUND = int(_Role.EditRole), int(_Role.ForegroundRole)


class _Model(ResultTableModel):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback

    def flags(self, index: Index) -> Qt.ItemFlag:
        fit = self._playback.timeline.fit
        editable = fit is not None and index.column() == _DESCENT and index.row() in fit.free
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _FOREGROUND and index.column():
            return QColor(colours().current if index.column() == _DESCENT else colours().exact)
        if role == _EDIT and index.column() == _DESCENT:
            return f"{self.table.rows[index.row()][index.column()]:.8g}"
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        fit, number = self._playback.timeline.fit, typed_number(str(value))
        if fit is None or not isfinite(number) or value == self.data(index, _EDIT):
            return False
        coefficients = fit.coefficients.copy()
        coefficients[index.row()] = number
        self._playback.set_coefficients(coefficients)
        return True


class _PausingDelegate(QStyledItemDelegate):
    """A value cannot be typed over while descent keeps changing it."""

    def __init__(self, playback: Playback, parent: QWidget) -> None:
        super().__init__(parent)
        self._playback = playback

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if self._playback.snapshot.running:
            self._playback.pause()
        return super().createEditor(parent, option, index)


class Coefficients(ResultTableView):
    least_name_width = 48

    def __init__(self, playback: Playback) -> None:
        super().__init__(_("Coefficients"), _Model(playback))
        self.setObjectName("coefficients")
        self._playback = playback
        self.setItemDelegate(_PausingDelegate(playback, self))
        self._throttle = Throttle(self._show, 100, self)
        playback.moved.connect(self._throttle.request)
        playback.state_changed.connect(self._throttle.flush)
        playback.session.analysed.connect(self._throttle.flush)
        playback.session.solved.connect(self._show)

    def _show(self) -> None:
        snapshot = self._playback.snapshot
        if snapshot.analysis is None:
            self.show_table(ResultTable((), ()))
        else:
            run, self.first_rows = snapshot.timeline.run, snapshot.analysis.leading_terms
            fit, deviance = (run.fit, run.deviance) if run else (None, nan)
            table = snapshot.early_coefficients or descent_table(snapshot.analysis, fit, deviance)
            if self._playback.session.answer_hidden:
                table = replace(table, rows=[(*row[:_EXACT], "?") for row in table.rows])
            self.show_table(table)
