"""The menu bar."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.language import _
from gui.opening import SAMPLE_NAMES
from gui.preferences import recent_files
from gui.widgets import action

if TYPE_CHECKING:
    from gui.main_window import MainWindow

_Key = QKeySequence.StandardKey


def add_menus(window: MainWindow) -> None:
    history, transport = window.document.history, window.transport
    undo, redo = history.createUndoAction(window), history.createRedoAction(window)
    undo.setObjectName("undo")
    undo.setShortcuts(_Key.Undo)
    redo.setObjectName("redo")
    redo.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(_Key.Redo), QKeySequence("Ctrl+Y")])))
    menus: dict[str, list[QAction | QMenu | None]] = {
        _("&File"): _file_items(window),
        _("&Edit"): [undo, redo, None, *window.table.edit_actions],
        _("&Data"): [*window.table.data_actions],
        _("&Model"): [transport.run, transport.step, transport.reset, None, *window.model.variables.feature_actions],
        _("&View"): [*window.scene.actions()],
    }
    for title, items in menus.items():
        _fill(window.menuBar().addMenu(title), items)


def _file_items(window: MainWindow) -> list[QAction | QMenu | None]:
    opening, saving, playback = window.opening, window.saving, window.playback
    samples, recent = QMenu(_("Open Sa&mple"), window), QMenu(_("Open &Recent"), window)
    _fill(
        samples, [action(samples, _(text), partial(opening.open_sample, name)) for name, text in SAMPLE_NAMES.items()]
    )

    def list_recent() -> None:
        recent.clear()
        for path in recent_files():
            recent.addAction(action(recent, str(path).replace("&", "&&"), partial(opening.open, path)))
        if recent.isEmpty():
            recent.addAction(_("No files yet")).setEnabled(False)

    recent.aboutToShow.connect(list_recent)
    return [
        action(window, _("&New"), opening.new, _Key.New, "new"),
        action(window, _("&Open…"), opening.browse, _Key.Open, "open"),
        recent,
        samples,
        action(window, _("Open &Clipboard"), opening.open_clipboard, "Ctrl+Shift+V", "open_clipboard"),
        window.source.reload,
        window.source.preview,
        None,
        action(window, _("&Save"), saving.save, _Key.Save, "save"),
        action(window, _("Save &As…"), saving.save_as, "Ctrl+Shift+S", "save_as"),
        action(window, _("&Export with Fitted Values…"), saving.export, "", "export"),
        action(
            window,
            _("Export &Trace of Descent…"),
            lambda: saving.export_trace([*playback.tracks, *playback.branches]),
            "",
            "export_trace",
        ),
        None,
        action(window, _("&Quit"), window.close, "Ctrl+Q", "quit"),
    ]


def _fill(menu: QMenu, items: Iterable[QAction | QMenu | None]) -> None:
    for item in items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item)
