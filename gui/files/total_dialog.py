"""Asks by which dates and period to total the rows, and how to combine each column."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QScrollArea, QVBoxLayout, QWidget

from engine.data.calendar.combining import usual_combining
from engine.data.calendar.questions import Total
from engine.data.table import Table
from engine.text.translation import _
from gui.widgets.controls import Choice, label

_MOST_COLUMNS = 50
"""Further columns are combined in the usual way."""


class TotalDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, table: Table, time: int | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Total by Period"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dates = {column.id: column.name for column in table.columns if column.kind == "date"}
        self.time, self.every = Choice(_("Dates")), Choice(_("Total by"))
        self.time.offer(dates)
        self.time.show_value(time if time in dates else next(iter(dates)))
        self.every.offer(
            {"day": _("Day"), "week": _("Week"), "month": _("Month"), "quarter": _("Quarter"), "year": _("Year")}
        )
        self.every.show_value("month")
        form = QFormLayout()
        for choice in (self.time, self.every):
            form.addRow(choice.accessibleName(), choice)

        self.ways: dict[int, Choice] = {}
        columns = QFormLayout(listed := QWidget())
        for id, way in list(usual_combining(table, self.time.value).items())[:_MOST_COLUMNS]:
            name = table.column(id).name
            self.ways[id] = Choice(name, {"sum": _("Sum"), "average": _("Average"), "omit": _("Leave out")})
            self.ways[id].show_value(way)
            columns.addRow(
                label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 180), wrap=False), self.ways[id]
            )
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(listed)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self._choose)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(form)
        layout.addWidget(scroll)
        scroll.setVisible(bool(self.ways))
        layout.addWidget(
            label(_("An unfinished first or last period is left out. Your file is not changed."), muted=True)
        )
        layout.addWidget(buttons)
        self.setMinimumWidth(380)

    def _choose(self) -> None:
        self.accept()
        self.chosen.emit(Total(self.time.value, self.every.value, {id: way.value for id, way in self.ways.items()}))
