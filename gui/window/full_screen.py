"""Full screen, for showing the window to a class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from engine.text.translation import _
from gui.pages.views import Views
from gui.panels.readouts import Equation
from gui.panels.toolbar import DescentToolbar
from gui.plots.cost import CostPanel
from gui.widgets.controls import action, button
from gui.widgets.throttle import StepRunner
from gui.window.panes import ANY_HEIGHT, Panes

_LINES = 36
"""In full screen the type is so large that about this many lines fill the height."""


class FullScreen(QObject):
    """One picture in large type. Descent's toolbar and the status line stay, and so does every key."""

    def __init__(
        self,
        window: QMainWindow,
        panes: Panes,
        views: Views,
        descent: tuple[Equation, DescentToolbar, CostPanel],
        hidden: Sequence[QWidget],
    ) -> None:
        super().__init__(window)
        self._window, self._panes, self._views, self._hidden = window, panes, views, hidden
        self._equation, self._toolbar, self._cost = descent
        self._before = window.windowState(), panes.sizes(), panes.middle.sizes()
        self._steps = StepRunner(self)
        self.command = action(
            window, _("&Full Screen"), lambda: self._steps.start(self._toggle()), "F11", "full_screen"
        )
        self.command.setCheckable(True)
        self._escape = action(window, _("&Full Screen"), self.leave, "Esc", "leave_full_screen")
        self._escape.setEnabled(False)
        window.addAction(self._escape)
        window.statusBar().addPermanentWidget(way_back := button("Esc", self.leave))
        way_back.setToolTip(_("Esc leaves full screen."))
        way_back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        way_back.hide()
        self.command.toggled.connect(way_back.setVisible)
        views.page_changed.connect(self._arrange)

    def leave(self) -> None:
        if self.command.isChecked():
            self.command.trigger()

    def _toggle(self) -> Iterator[None]:
        """The window is painted once, at the end, and not at each size that the panes pass through."""
        self._window.setUpdatesEnabled(False)
        self._switch()
        yield
        self._arrange()  # The toolbar has its new height by now.
        yield
        self._window.setUpdatesEnabled(True)
        # Qt drops a request to paint that comes while updates are off, and makes no other for what is still dirty.
        QCoreApplication.postEvent(self._window, QEvent(QEvent.Type.UpdateRequest))

    def _switch(self) -> None:
        window, panes, wanted, font = self._window, self._panes, self.command.isChecked(), QFont()
        self._escape.setEnabled(wanted)
        if wanted:
            self._before = window.windowState(), panes.sizes(), panes.middle.sizes()
            factor = window.screen().size().height() / _LINES / window.fontMetrics().height()
            font.setPointSizeF(window.font().pointSizeF() * max(factor, 1.5))
            for menu in window.menuBar().findChildren(QMenu):  # The keys of a hidden menu bar would not work.
                window.addAction(menu.menuAction())
        for part in (window.menuBar(), *self._hidden):
            part.setVisible(not wanted)
        for part in (panes.middle, window.statusBar()):
            part.setFont(font)
        self._equation.size_type(panes.middle.font())
        self._arrange()
        window.setWindowState(Qt.WindowState.WindowFullScreen if wanted else self._before[0])
        if not wanted:
            panes.setSizes(self._before[1])
            if all(self._before[2]):
                panes.middle.setSizes(self._before[2])

    def _arrange(self) -> None:
        views, full = self._views, self.command.isChecked()
        only_cost, descending = full and views.shows_only_cost, views.has_descent
        views.show_tabs(not full)
        if hasattr(page := views.pages[views.front].widget(), "show_controls"):
            page.show_controls(not full)  # type: ignore[union-attr]
        self._toolbar.unfold(full or views.view == "descent")
        self._cost.setVisible(only_cost or not full)
        self._cost.name_entrants(only_cost)
        if pane := self._panes.middle.widget(1):
            only_toolbar = full and not only_cost and self._toolbar.isVisibleTo(pane)
            pane.setMaximumHeight(self._toolbar.sizeHint().height() if only_toolbar else ANY_HEIGHT)
        self._panes.show_only(view=full and not only_cost, descent=full and descending)
