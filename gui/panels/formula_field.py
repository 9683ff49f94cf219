"""The model as a formula, to read, copy and type over."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from engine.model.editing import with_formula
from engine.model.formula.writing import formula_of
from engine.problems import Refusal
from engine.text.translation import _
from gui.state.document import Document


class FormulaField(QPlainTextEdit):
    """Enter or leaving it applies the text, and Esc takes the typing back."""

    refused = Signal(str)
    """Why the text is no model; empty once the field shows the model again."""

    def __init__(self, document: Document) -> None:
        super().__init__(tabChangesFocus=True)
        self._document, self._shown = document, ""
        self.setAccessibleName(_("Model formula"))
        self.setToolTip(_("The model as a formula. Type over it, or paste one from R, and press Enter."))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        document.changed.connect(self._follow)
        document.replaced.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(0, self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().lineSpacing() + 12)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # With no typing to take back, Undo and Redo are the project's.
            if event.matches(QKeySequence.StandardKey.Undo) and not self.document().isUndoAvailable():
                return False
            if event.matches(QKeySequence.StandardKey.Redo) and not self.document().isRedoAvailable():
                return False
            if event.key() == Qt.Key.Key_Escape and self.toPlainText() != self._shown:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._apply()
        elif event.key() == Qt.Key.Key_Escape:
            self._show()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self._apply()

    def _apply(self) -> None:
        if not self.document().isModified():
            return
        try:
            if text := self.toPlainText().strip():
                self._document.set_model(with_formula(self._document.table, self._document.spec, text))
        except Refusal as refusal:
            self.refused.emit(refusal.problem.message)
        else:
            self._show()

    def _follow(self) -> None:
        """Typing outlives an edit that leaves the model alone, such as adding the column that it needs."""
        if formula_of(self._document.table, self._document.spec) != self._shown:
            self._show()

    def _show(self) -> None:
        self._shown = formula_of(self._document.table, self._document.spec)
        self.setPlainText(self._shown)
        self.refused.emit("")
