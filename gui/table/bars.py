"""The find, filter and formula bars above the table."""

from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QWidget

from engine.data.column import Column
from engine.data.formula.syntax import literal, reference
from engine.data.identifiers import identifier_of
from engine.data.table import Table
from engine.text.format import significant
from gui.table.composition import Composition
from gui.widgets.controls import flat_button

_SHIFT = Qt.KeyboardModifier.ShiftModifier


def example_filter(table: Table) -> str:
    for column in _numbers(table, 1):
        return f"{reference(column.name)} > {significant(column.values[column.present.argmax()], 6):.15g}"
    return next((f"{reference(column.name)} = {literal(column.text(0))}" for column in table.columns if len(table)), "")


def example_formula(table: Table) -> str:
    names = [reference(column.name) for column in _numbers(table, 2)]
    return " / ".join([*names, "100"][:2]) if names else ""


def _numbers(table: Table, most: int) -> list[Column]:
    """The first columns of numbers that are not ids or codes."""
    plain = (column for column in table.columns if column.kind == "number" and column.role == "data" and column.count)
    return list(islice((column for column in plain if not identifier_of(table, column)), most))


class EntryBar(QWidget):
    entered = Signal(bool)
    """Enter or the button was pressed; true with Shift."""
    dismissed = Signal()
    """Escape was pressed."""
    closed = Signal()

    def __init__(self, label: str, button: str, closing: str, *fields: tuple[str, str]) -> None:
        """`closing` says what × does. Each field has a name and a hint to show while it is empty."""
        super().__init__()
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 2, 2, 2)
        row.setSpacing(4)
        self.fields = [QLineEdit(placeholderText=hint) for _name, hint in fields]
        for field, (name, _hint) in zip(self.fields, fields, strict=True):
            field.setAccessibleName(name)
            Composition(field)
        self.field = self.fields[-1]
        for widget in (*self.fields[:-1], QLabel(label)):
            row.addWidget(widget, int(widget in self.fields))
        row.addWidget(self.field, 2)
        apply, close = flat_button(button, button), flat_button("×", closing)
        row.addWidget(apply)
        row.addWidget(close)
        apply.clicked.connect(lambda: self.entered.emit(bool(QGuiApplication.keyboardModifiers() & _SHIFT)))
        close.clicked.connect(self.closed)
        self.hide()

    def open(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit(bool(event.modifiers() & _SHIFT))
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)
