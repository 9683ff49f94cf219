"""Small controls that several views share."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from engine.data.column import as_texts
from engine.data.parse.cells import parse_column
from gui.theme import colours

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MenuItem = QAction | QMenu | None
"""None is a separator."""


def action(
    parent: QObject, text: str, run: Callable[[], object], keys: QKeySequence.StandardKey | str = "", name: str = ""
) -> QAction:
    made = QAction(text, parent)
    made.setObjectName(name)
    if isinstance(keys, str):
        made.setShortcut(keys)
    else:
        made.setShortcuts(keys)
    made.triggered.connect(lambda: run())
    return made


def fill_menu(menu: QMenu, items: Iterable[MenuItem]) -> None:
    for item in items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item)


def pop_up(parent: QWidget, items: Iterable[MenuItem], where: QPoint) -> None:
    """A context menu at a place on the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill_menu(menu, items)
    menu.popup(where)


def label(text: str = "", *, bold: bool = False, muted: bool = False, wrap: bool = True) -> QLabel:
    """A label that shows any text as it is, never as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    _style_text(made, bold, muted)
    return made


def _style_text(widget: QWidget, bold: bool, muted: bool = False) -> None:
    if bold:
        font = widget.font()
        font.setBold(True)
        widget.setFont(font)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)


def plain_tooltip(text: str) -> str:
    return f"<p>{escape(text)}</p>".replace("\n", "<br>")


def button(text: str, run: Callable[[], object]) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.clicked.connect(lambda: run())
    return made


def flat_button(text: str, meaning: str) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setToolTip(meaning)
    made.setAccessibleName(meaning)
    return made


class _PrimaryButton(QPushButton):
    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(16, 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent).darker(120 if self.isDown() else 108 if self.underMouse() else 100))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(theme.background))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextShowMnemonic, self.text())
            if self.hasFocus():
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(2, 2, -2, -2), 2, 2)


def primary_button(text: str, run: Callable[[], object]) -> QPushButton:
    """The one action that a view leads to."""
    made = _PrimaryButton(text.replace("&", "&&"))
    made.clicked.connect(lambda: run())
    _style_text(made, bold=True)
    return made


def rule() -> QFrame:
    """A light line across."""
    line = QFrame()
    line.setFixedHeight(1)
    line.setAutoFillBackground(True)
    line.setBackgroundRole(QPalette.ColorRole.Mid)
    return line


def row_of(*widgets: QWidget, stretch: bool = True) -> QWidget:
    """Side by side; with `stretch`, they keep to the left."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    if stretch:
        layout.addStretch(1)
    return row


def typed_number(text: str) -> float:
    """As a cell would read it; NaN if it is no number."""
    return float(parse_column("", as_texts([text]), "number").values[0])


class ElidedLabel(QLabel):
    """One line of plain text that is elided rather than widen its window."""

    def __init__(self, *, bold: bool = False, muted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        _style_text(self, bold, muted)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""
        self.explanation = ""

    def show_text(self, text: str) -> None:
        self.whole = text
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.contentsRect().width()))
        tip = "\n".join(filter(None, ["" if self.text() == text else text, self.explanation]))
        self.setToolTip(tip and plain_tooltip(tip))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.whole)


class Choice(QComboBox):
    """A drop-down of values. `chosen` is emitted only for the user's own choices."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: list[tuple[Any, str]] = []
        if options is None:  # Users' names can be of any length.
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(6)
        self.offer(options or {})
        self.activated.connect(lambda: self.chosen.emit(self.value))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) != self._options:
            self._options = list(options.items())
            self.clear()
            self.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(next((index for index, option in enumerate(self._options) if option[0] == value), -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = self._option()
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, self.screen().size().width() // 2))
        super().showPopup()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._option().currentText != self.currentText():
            QToolTip.showText(event.globalPos(), plain_tooltip(self.currentText()) + self.toolTip(), self)
            return True
        return super().event(event)

    def _option(self) -> QStyleOptionComboBox:
        """A name that is too long keeps both its ends."""
        self.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*field, self).width() - 2
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)
        return option

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past must not change the model."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class SelectOnClick(QObject):
    """The first click selects the number, so that typing replaces it. The next one places the cursor."""

    def __init__(self, field: QWidget, editor: QLineEdit) -> None:
        super().__init__(field)
        self._editor, self._first = editor, True
        for widget in {field, editor}:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._first = True
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            self._first = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        elif event.type() == QEvent.Type.MouseButtonRelease and watched is self._editor:
            if self._first and not self._editor.hasSelectedText():
                self._editor.selectAll()
            self._first = False
        return False


class SpinBox(QSpinBox):
    def __init__(self, **properties: Any) -> None:
        super().__init__(**properties)
        SelectOnClick(self, self.lineEdit())


class NumberField(QLineEdit):
    """A typed number. Left empty it enters None, for which the placeholder says what is used instead."""

    entered = Signal(object)

    def __init__(self, name: str, allowed: Callable[[float], bool], error_message: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._allowed, self._error_message, self._shown = allowed, error_message, ""
        self.editingFinished.connect(self._read)
        self.returnPressed.connect(self.selectAll, Qt.ConnectionType.QueuedConnection)
        SelectOnClick(self, self)

    def show_value(self, value: float | None) -> None:
        text = "" if value is None else f"{value:.15g}"
        if text != self._shown or not self.hasFocus():
            self._shown = text
            self.setText(text)

    def _read(self) -> None:
        text = self.text().strip()
        if text == self._shown:
            return
        value = typed_number(text) if text else None
        self.setText(self._shown)
        if value is None or self._allowed(value):
            self.entered.emit(value)
        else:
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), self._error_message, self)


class Disclosure(QWidget):
    """A heading that unfolds its content, which is built the first time."""

    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self.content: Any = None
        self.heading = QToolButton(autoRaise=True, arrowType=Qt.ArrowType.RightArrow)
        self.heading.setText(title)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(9, 9))
        self.heading.clicked.connect(lambda: self.restore_view(not self.view_state()))
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self.heading)
        self.brief = ElidedLabel()
        self.brief.setContentsMargins(16, 0, 0, 0)
        self._layout.addWidget(self.brief)
        self.brief.hide()

    def show_brief(self, text: str) -> None:
        """What must be known of the content while it is folded."""
        self.brief.show_text(text)
        self.brief.setVisible(bool(text) and not self.view_state())

    def view_state(self) -> bool:
        return self.heading.arrowType() == Qt.ArrowType.DownArrow

    def restore_view(self, unfolded: bool) -> None:
        if unfolded and self.content is None:
            self.content = self._build()
            self._layout.addWidget(self.content)
        if self.content is not None:
            self.content.setVisible(unfolded)
        self.heading.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.show_brief(self.brief.whole)
