"""The menu bar."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.problems import Refusal
from engine.text.translation import LANGUAGES, _
from gui import preferences
from gui.files.open import SAMPLE_NAMES
from gui.preferences import recent_files
from gui.widgets.controls import MenuItem, action, fill_menu

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow

_Key = QKeySequence.StandardKey


def add_menus(window: MainWindow) -> None:
    history, toolbar = window.document.history, window.toolbar
    undo, redo = history.createUndoAction(window), history.createRedoAction(window)
    undo.setObjectName("undo")
    undo.setShortcuts(_Key.Undo)
    redo.setObjectName("redo")
    window.table.take_over_undo(undo, redo)
    redo.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(_Key.Redo), QKeySequence("Ctrl+Y")])))
    menus: dict[str, list[MenuItem]] = {
        _("&File"): _file_items(window),
        _("&Edit"): [undo, redo, None, *window.table.edit_actions],
        _("&Data"): [*window.table.data_actions],
        _("&Model"): [
            toolbar.run,
            toolbar.step,
            toolbar.reset,
            None,
            *window.model.variables.feature_actions,
            None,
            action(window, _("Copy as Excel &Formula"), window.exporting.formula, "", "copy_formula"),
        ],
        _("&View"): [*window.scene.actions(), None, *_preference_menus(window)],
        _("&Help"): _help_items(window),
    }
    for title, items in menus.items():
        fill_menu(window.menuBar().addMenu(title), items)
    window.menuBar().insertMenu(window.menuBar().actions()[-1], _lesson_menu(window))


def _file_items(window: MainWindow) -> list[MenuItem]:
    opening, saving, exporting = window.opening, window.saving, window.exporting
    samples = [action(window, _(text), partial(opening.open_sample, name)) for name, text in SAMPLE_NAMES.items()]
    recent = QMenu(_("Open &Recent"), window)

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
        _submenu(window, _("Open Sa&mple"), samples),
        action(window, _("Open &Clipboard"), opening.open_clipboard, "Ctrl+Shift+V", "open_clipboard"),
        window.source.reload,
        window.source.preview,
        None,
        action(window, _("&Save"), saving.save, _Key.Save, "save"),
        action(window, _("Save &As…"), saving.save_as, "Ctrl+Shift+S", "save_as"),
        _submenu(
            window,
            _("&Export"),
            [
                action(window, _("&Report (HTML or PDF)…"), exporting.report, "Ctrl+P", "export_report"),
                action(window, _("&Data with Fitted Values…"), exporting.data, "", "export"),
                action(window, _("&Script (NumPy or Octave)…"), exporting.script, "", "export_script"),
                action(window, _("&Animation of Descent (GIF)…"), exporting.animation, "", "export_animation"),
                action(window, _("&Trace of Descent (CSV)…"), exporting.trace, "", "export_trace"),
            ],
        ),
        None,
        action(window, _("&Quit"), window.close, "Ctrl+Q", "quit"),
    ]


def _lesson_menu(window: MainWindow) -> QMenu:
    """The lessons are read when it first opens."""
    menu = QMenu(_("&Lessons"), window)
    menu.setObjectName("lessons")

    def browse() -> None:
        if name := QFileDialog.getOpenFileName(window, _("Open Lesson"), "", f"{_('Lessons')} (*.toml)")[0]:
            window.open_lesson(Path(name))

    def list_lessons() -> None:
        from engine.lessons import built_in_lessons, in_language, read_lesson

        for number, path in enumerate(built_in_lessons(), 1):
            title = f"&{number}  {in_language(read_lesson(path).title)}"
            menu.insertAction(separator, action(menu, title, partial(window.open_lesson, path)))

    separator = menu.addSeparator()
    menu.addAction(action(menu, _("&Open Lesson…"), browse, "", "open_lesson"))
    menu.aboutToShow.connect(list_lessons, Qt.ConnectionType.SingleShotConnection)
    return menu


def _preference_menus(window: MainWindow) -> list[QMenu]:
    def set_theme(theme: str) -> None:
        preferences.settings().setValue("theme", theme)
        preferences.apply_theme()

    def choices(name: str, options: dict[str, str], choose: Callable[[str], None]) -> list[QAction]:
        group = QActionGroup(window)
        for value, text in ({"": _("As the System")} | options).items():
            item = group.addAction(action(window, text, partial(choose, value), "", f"{name}_{value or 'system'}"))
            item.setCheckable(True)
            item.setChecked(value == preferences.choice(name))
        return group.actions()

    return [
        _submenu(window, _("&Theme"), choices("theme", {"light": _("Light"), "dark": _("Dark")}, set_theme)),
        _submenu(window, "&Language / 言語", choices("language", LANGUAGES, window.speak)),
    ]


def _help_items(window: MainWindow) -> list[MenuItem]:
    def about() -> None:
        from gui.window.about import show_about

        show_about(window)

    def add_to_menu() -> None:
        from gui.window.desktop_entry import install_desktop_entry

        try:
            install_desktop_entry(preferences.data_folder().parent)
        except Refusal as refusal:
            window.opening.fail(refusal.problem)
        else:
            window.announce(_("Planefit is now in the applications menu."))

    items: list[MenuItem] = []
    if sys.platform == "linux":
        items.append(action(window, _("Add to Applications &Menu"), add_to_menu, "", "desktop_entry"))
    return [*items, action(window, _("&About Planefit"), about, "", "about")]


def _submenu(window: MainWindow, title: str, items: Iterable[QAction]) -> QMenu:
    menu = QMenu(title, window)
    fill_menu(menu, items)
    return menu
