"""Random things that a person could do. Controls are found by their Qt classes, so new ones are covered unasked.

A gesture is a generator of steps. A step may open a dialog and not return until later steps have closed it.
"""

from collections import Counter
from functools import partial
from inspect import isfunction
from itertools import pairwise

from PySide6 import QtWidgets as W
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from shiboken6 import isValid

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
MODIFIERS = [PLAIN] * 4 + [Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier]
KEYS = "Left Right Up Down PgUp End Tab Shift+Down Shift+Right Return Esc Del Ins Backspace Space + - F2 Home"
SHORTCUTS = "Ctrl+A Ctrl+C Ctrl+X Ctrl+V Ctrl+Z Ctrl+Z Ctrl+Y"
ODD_TEXTS = '|0|-3|1e300|1e-300|2,5|40%|４２|$7|n/a|2031-02-28|red|大阪|<i>&|{}|"|[|=A1|' + "wide " * 40
EXPRESSIONS = ["[{}] - [{}]", "[{}] / [{}]", "sqrt([{}])", "[{}] >= [{}]", "[{}] > 4", "[{}] *"]
FORMULAS = ["[{}] ~ [{}] * [{}]", "log([{}]) ~ spline([{}], 3) + C([{}])", "[{}] ~ lag([{}], 1):[{}] - 1", "[{}] ~ ("]


def front_window():
    """What takes input now. Of two main windows it is the active one."""
    shown = [each for each in W.QApplication.topLevelWidgets() if isinstance(each, W.QMainWindow) and each.isVisible()]
    main = max(shown, key=W.QWidget.isActiveWindow, default=None)
    return W.QApplication.activePopupWidget() or W.QApplication.activeModalWidget() or main


def usable(widget):
    return isValid(widget) and widget.isVisible() and widget.isEnabled()


def name_of(widget):
    text = widget.text() if isinstance(widget, W.QAbstractButton) else widget.accessibleName()
    return f"{type(widget).__name__} {text or widget.parentWidget().accessibleName()}"


def commands(owner):
    """The enabled actions of a widget and of its submenus, some of which are filled only when they open."""
    for action in owner.actions():
        # With `action.menu()`, PySide would take the menu for deleted once the action's wrapper is gone.
        if isinstance(menu := action.parent(), W.QMenu) and action is menu.menuAction():
            menu.aboutToShow.emit()
            yield from commands(menu)
        elif action.isEnabled() and action.isVisible() and action.text():
            yield action


def mouse(act, widget, spot, modifiers=PLAIN):
    """Through the widget's window, so that Qt decides what is hit, moves the focus and honours modal dialogs."""
    if isValid(widget) and (window := widget.window()).isVisible():
        inside = window.rect().adjusted(1, 1, -1, -1)
        x, y = widget.mapTo(window, spot).toTuple()
        spot = QPoint(min(max(x, inside.left()), inside.right()), min(max(y, inside.top()), inside.bottom()))
        QTest.mouseEvent(getattr(QTest.MouseAction, "Mouse" + act), window.windowHandle(), LEFT, modifiers, spot)


def press(keys):
    if window := front_window():
        combination = QKeySequence(keys)[0]
        QTest.keyClick(window.windowHandle(), combination.key(), combination.keyboardModifiers())


def write(text):
    """The first character may open an editor, which takes the rest."""
    for part in filter(None, (text[:1], text[1:])):
        if focus := W.QApplication.focusWidget():
            W.QApplication.sendEvent(focus, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_unknown, PLAIN, part))


class Gestures:
    def __init__(self, random, files, log):
        self.random, self.files, self.log = random, files, log
        self.uses = Counter()

    def next(self):
        window = front_window()
        if window is W.QApplication.activePopupWidget():
            return self.answer_popup(window)
        odds = {self.button: 14, self.combo: 9, self.field: 7, self.slider: 3, self.key: 6, self.item: 4}
        if isinstance(window, W.QMainWindow):
            odds |= {self.command: 16, self.tab: 10, self.cell: 10, self.paste: 2, self.picture: 8, self.anywhere: 3}
            odds |= {self.context_menu: 3, self.wheel: 2, self.splitter: 4, self.resize: 1, self.drop_file: 2}
        else:
            odds[self.leave_dialog] = 12
        return self.random.choices(list(odds), list(odds.values()))[0]()

    def seldom_used(self, offered, name):
        """Any of them, but the less it has been used the likelier."""
        [chosen] = self.random.choices(offered, [(1 + self.uses[name(each)]) ** -3 for each in offered])
        self.uses[name(chosen)] += 1
        return chosen

    def find(self, kind, wanted=lambda widget: True):
        """Yields no widget or one, scrolled into view."""
        found = [widget for widget in front_window().findChildren(kind) if usable(widget) and wanted(widget)]
        if found:
            widget = self.seldom_used(found, name_of)
            for area in front_window().findChildren(W.QScrollArea):
                if area.widget() and area.widget().isAncestorOf(widget):
                    area.ensureWidgetVisible(widget)
            self.log(name_of(widget))
            yield widget

    def spot(self, widget):
        box = widget.visibleRegion().boundingRect()
        x, y = (self.random.randint(0, max(0, side - 1)) for side in box.size().toTuple())
        return box.topLeft() + QPoint(x, y)

    def text(self):
        number = f"{self.random.lognormvariate(1, 2):.3g}"
        text = self.random.choice([number, number, self.random.choice(ODD_TEXTS.split("|"))])
        self.log(text)
        return text

    def column_names(self, count):
        grid = front_window().findChild(W.QTableView, "data_table")
        columns = range(grid.model().columnCount() if grid else 0)
        names = [grid.model().headerData(column, Qt.Orientation.Horizontal) for column in columns]
        return self.random.choices([name or "x" for name in names] or ["x"], k=count)

    def drag(self, widget, start, end):
        """Now and then a key is pressed half-way."""
        modifiers, window = self.random.choice(MODIFIERS), widget.window()
        self.log(start.toTuple(), end.toTuple(), modifiers.name)
        start, end = widget.mapTo(window, start), widget.mapTo(window, end)
        yield partial(mouse, "Press", window, start, modifiers)
        for share in (0.2, 0.6, 1.0):
            yield partial(mouse, "Move", window, start + (end - start) * share, modifiers)
            if self.random.random() < 0.05:
                yield from self.key()
        yield partial(mouse, "Release", window, end, modifiers)

    def answer_popup(self, popup):
        offered = [action for action in popup.actions() if action.isEnabled() and action.text()]
        if isinstance(popup, W.QMenu) and offered and self.random.random() < 0.8:
            popup.setActiveAction(action := self.random.choice(offered))
            self.log(action.text())
            yield partial(press, "Return")
        else:
            yield popup.close

    def leave_dialog(self):
        yield partial(press, self.random.choice(["Return", "Esc"]))

    def command(self):
        owners = [window := front_window(), *window.findChildren(W.QWidget)]  # In full screen the window has the menus.
        actions = [action for owner in owners if usable(owner) for action in commands(owner)]
        action = self.seldom_used(list(filter(isValid, dict.fromkeys(actions))), lambda each: each.text())
        self.log(action.text())
        yield action.trigger

    def button(self):
        for button in self.find(W.QAbstractButton):
            yield partial(mouse, "Click", button, QPoint(8, button.height() // 2))

    def combo(self):
        for box in self.find(W.QComboBox, W.QComboBox.count):
            yield box.showPopup
            if usable(box) and box.count() and box.view().isVisible():
                box.view().setCurrentIndex(box.model().index(row := self.random.randrange(box.count()), 0))
                self.log(box.itemText(row))
                popup = box.view().window()  # Kept, or PySide would take its handle for deleted.
                yield partial(QTest.keyClick, popup.windowHandle(), Qt.Key.Key_Return)

    def field(self):
        kind, choices = self.random.choice([(W.QLineEdit, EXPRESSIONS)] * 2 + [(W.QPlainTextEdit, FORMULAS)])
        for field in self.find(kind, lambda field: not field.isReadOnly()):
            expression = self.random.choice(choices).format(*self.column_names(3))
            text = expression if self.random.random() < (0.8 if field.width() > 150 else 0.1) else self.text()
            self.log(text)
            yield field.setFocus
            for step in (partial(press, "Ctrl+A"), partial(write, text), partial(press, "Return")):
                if usable(field):
                    yield step

    def slider(self):
        for slider in self.find(W.QAbstractSlider):
            yield from self.drag(slider, self.spot(slider), self.spot(slider))

    def tab(self):
        for bar in self.find(W.QTabBar):
            self.log(bar.tabText(index := self.random.randrange(bar.count())))
            yield partial(mouse, "Click", bar, bar.tabRect(index).center())

    def item(self):
        """In a list, a table or a header. Tick boxes are at the left."""
        for view in self.find(W.QAbstractItemView):
            spot = self.spot(view.viewport())
            spot.setX(self.random.choice([9, spot.x()]))
            act = self.random.choice(["Click", "Click", "DClick"])
            self.log(act, spot.toTuple())
            yield partial(mouse, act, view.viewport(), spot, self.random.choice(MODIFIERS))

    def click_cell(self):
        for view in self.find(W.QTableView, lambda view: view.objectName() == "data_table"):
            index = view.indexAt(spot := self.spot(view.viewport()))
            if not index.isValid():
                spot.setY(self.random.randrange(100))
            self.log(spot.toTuple())
            yield partial(mouse, "Click", view.viewport(), spot)

    def cell(self):
        yield from self.random.choice([self.click_cell] * 3 + [self.item])()
        yield partial(write, self.text())
        if ending := self.random.choice(["Return", "Return", "Return", "Tab", "Esc", ""]):
            yield partial(press, ending)

    def paste(self):
        width = self.random.randint(1, 3)
        rows = [[self.text() for _cell in range(width)] for _row in range(self.random.randint(1, 4))]
        heading = [self.column_names(width)] * (self.random.random() < 0.3)
        W.QApplication.clipboard().setText("\n".join(map("\t".join, heading + rows)))
        yield from self.click_cell()
        yield partial(press, "Ctrl+V")

    def key(self):
        self.log(keys := self.random.choice(f"{KEYS} {SHORTCUTS}".split()))
        yield partial(press, keys)

    def pictures(self):
        """The plots, and whatever paints itself: the scene, the bowl and the dials."""
        for widget in self.find(W.QWidget, lambda each: isinstance(each, W.QGraphicsView) or paints_itself(each)):
            yield widget.viewport() if isinstance(widget, W.QAbstractScrollArea) else widget

    def picture(self):
        """A click and then a drag from the same place, as for moving a point. The cursor tells where there is one."""
        for widget in self.pictures():
            shapes = {}
            for spot in [self.spot(widget) for _try in range(6)]:
                yield partial(mouse, "Move", widget, spot)
                if not usable(widget):
                    return
                shapes.setdefault(widget.cursor().shape(), []).append(spot)
            start = min(shapes.values(), key=len)[0]
            yield partial(mouse, "Click", widget, start)
            if usable(widget):
                yield from self.drag(widget, start, self.spot(widget))

    def anywhere(self):
        for widget in self.find(W.QWidget):
            yield from self.drag(widget, self.spot(widget), self.spot(widget))

    def context_menu(self):
        for widget in self.find(W.QWidget, lambda each: each.actions() or isinstance(each, W.QAbstractItemView)):
            widget = widget.viewport() if isinstance(widget, W.QAbstractScrollArea) else widget
            event = QContextMenuEvent(
                QContextMenuEvent.Reason.Mouse, spot := self.spot(widget), widget.mapToGlobal(spot)
            )
            yield partial(W.QApplication.sendEvent, widget, event)

    def wheel(self):
        for widget in self.pictures():
            spot, turn = widget.mapTo(widget.window(), self.spot(widget)), self.random.choice([-9, -1, 1, 9]) * 120
            yield partial(QTest.wheelEvent, widget.window().windowHandle(), QPointF(spot), QPoint(0, turn))

    def splitter(self):
        """Far, and then in small moves, since a layout may go wrong at only a scroll bar's width of sizes."""
        for handle in self.find(W.QSplitterHandle):
            start, far = handle.rect().center(), self.random.randint(-200, 200)
            yield partial(mouse, "Press", handle, start)
            for old, new in pairwise([0, *range(far - 72, far + 72, 12)]):
                yield partial(mouse, "Move", handle, start + QPoint(new - old, new - old))
            yield partial(mouse, "Release", handle, start)

    def resize(self):
        self.log(size := (self.random.randint(600, 1500), self.random.randint(420, 900)))
        yield partial(front_window().resize, *size)

    def drop_file(self):
        window, content, path = front_window(), QMimeData(), self.random.choice(self.files())
        content.setUrls([QUrl.fromLocalFile(path)])
        self.log(path.name)
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPoint(5, 5), Qt.DropAction.CopyAction, content, LEFT, PLAIN)
            yield partial(lambda event, _kept: W.QApplication.sendEvent(window, event), event, content)


def paints_itself(widget):
    return isfunction(type(widget).paintEvent) and not isinstance(widget, W.QAbstractItemView)
