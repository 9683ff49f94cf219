"""The window's panes: how they share its room, and collapsing or maximising them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from engine.text.translation import _
from gui.widgets.controls import action

_SIDE, _LEAST_TABLE, _MOST_TABLE, _WIDE_TABLE = 0.235, 0.25, 0.345, 0.29
"""Shares of the width. The last is for a table that has to scroll anyway."""
_LEAST_SIDE_PIXELS = 270
ANY_HEIGHT = (1 << 24) - 1


class Panes(QSplitter):
    """Table, view and model side by side, with descent's controls and cost plot under the view."""

    def __init__(self, table: QWidget, view: QWidget, descent: QWidget, model: QWidget) -> None:
        super().__init__(childrenCollapsible=False)
        self._view, self._descent, self._with_descent = view, descent, True
        self._maximised: QWidget | None = None
        self._only: tuple[QWidget, ...] = ()
        self._view_height: int | None = None
        self.middle = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (view, descent):
            self.middle.addWidget(widget)
        self.middle.setSizes([440, 240])
        model.setMinimumWidth(_LEAST_SIDE_PIXELS)
        for widget in (table, self.middle, model):
            self.addWidget(widget)
        self.make_room_for_table(0)
        self._shown = {
            table: self._toggle(_("&Table"), "Ctrl+7", "show_table"),
            descent: self._toggle(_("&Cost Plot"), "Ctrl+8", "show_cost"),
            model: self._toggle(_("&Model Panel"), "Ctrl+9", "show_model"),
        }
        self.cost_switch = self._shown[descent]
        self._forecast_switch = self._toggle(_("&Cost Plot"), "Ctrl+8", "show_cost_over_time")
        """Takes the place of `cost_switch` under a forecast's chart, and starts off."""
        self._forecast_switch.setChecked(False)
        self._forecast_switch.setVisible(False)
        self._maximise = action(self, _("Ma&ximise Pane"), self._toggle_maximised, "Ctrl+Shift+M", "maximise")
        self._maximise.setCheckable(True)
        self.commands = [
            self._shown[table],
            self.cost_switch,
            self._forecast_switch,
            self._shown[model],
            self._maximise,
        ]

    def show_descent(self, wanted: bool) -> None:
        """The view has changed, so it is what a maximised window shows."""
        self._with_descent, self._maximised = wanted, self._maximised and self._view
        self._arrange()

    def limit_view(self, height: int | None) -> None:
        """While the cost plot is there to take the rest."""
        if height != self._view_height:
            self._view_height = height
            self._arrange()

    def show_cost(self) -> None:
        if not (switch := self._shown[self._descent]).isChecked():
            switch.trigger()

    def follow_forecast(self, on_show: bool) -> None:
        if (switch := self._forecast_switch if on_show else self.cost_switch) is not self._shown[self._descent]:
            self._shown[self._descent].setVisible(False)
            self._shown[self._descent] = switch
            switch.setVisible(True)
            self._arrange()

    def show_only(self, view: bool, descent: bool) -> None:
        """Show only these, whatever is collapsed or maximised. With neither, the panes are as they were."""
        self._only = (self._view,) * view + (self._descent,) * descent
        self._arrange()

    def make_room_for_table(self, pixels: int, least: int = 0) -> None:
        """For all its columns or, failing that, for the `least` pixels that are of use."""
        width = self.window().width() - 2 * self.handleWidth()
        scrolling = max(least / width, _WIDE_TABLE) if least <= _MOST_TABLE * width else _WIDE_TABLE
        table = max(pixels / width, _LEAST_TABLE) if pixels <= _MOST_TABLE * width else scrolling
        side = max(_SIDE, _LEAST_SIDE_PIXELS / width)
        self.setSizes([round(10_000 * share) for share in (table, 1 - table - side, side)])

    def widen_table(self, pixels: int) -> None:
        """At the view's expense, and to no more than `_MOST_TABLE`."""
        table, view, side = self.sizes()
        more = max(0, min(pixels, round(_MOST_TABLE * self.width())) - table)
        self.setSizes([table + more, view - more, side])

    def _toggle(self, text: str, keys: str, name: str) -> QAction:
        made = action(self, text, self._restore, keys, name)
        made.setCheckable(True)
        made.setChecked(True)
        return made

    def _restore(self) -> None:
        self._maximised = None
        self._arrange()

    def _toggle_maximised(self) -> None:
        """The pane that has the keyboard, or else the view."""
        focus = QApplication.focusWidget()
        focused = next((pane for pane in self._shown if focus and pane.isAncestorOf(focus)), self._view)
        self._maximised = None if self._maximised else focused
        self._arrange()

    def _arrange(self) -> None:
        wanted = {pane: toggle.isChecked() for pane, toggle in self._shown.items()} | {self._view: True}
        wanted[self._descent] &= self._with_descent
        if self._maximised:
            wanted = {pane: pane is self._maximised for pane in wanted}
        if self._only:
            wanted = {pane: pane in self._only for pane in wanted}
        wanted[self.middle] = wanted[self._view] or wanted[self._descent]
        for pane, visible in wanted.items():
            pane.setVisible(visible)
        self._view.setMaximumHeight(self._view_height if self._view_height and wanted[self._descent] else ANY_HEIGHT)
        self._maximise.setChecked(self._maximised is not None)
