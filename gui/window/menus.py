"""The contents of each menu, given the parts of the window that it commands."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoStack
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from engine.lessons.lesson import built_in_lessons, in_language, read_lesson
from engine.problems import Problem, Refusal
from engine.text.translation import LANGUAGES, _
from gui import preferences
from gui.export.commands import Exporting
from gui.files.open import SAMPLE_NAMES, Opening
from gui.files.save import Saving
from gui.files.second_file import SecondFileOpening
from gui.files.source_file import SourceFile
from gui.panels.toolbar import DescentToolbar
from gui.panels.variables import Variables
from gui.state.suggestions import Suggestions
from gui.table.panel import TablePanel
from gui.widgets.controls import MenuItem, action, fill_menu
from gui.window.about import show_about
from gui.window.desktop_entry import install_desktop_entry

_Key = QKeySequence.StandardKey


def edit_items(window: QWidget, history: QUndoStack, table: TablePanel) -> list[MenuItem]:
    undo, redo = history.createUndoAction(window), history.createRedoAction(window)
    undo.setObjectName("undo")
    undo.setShortcuts(_Key.Undo)
    redo.setObjectName("redo")
    table.take_over_undo(undo, redo)
    redo.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(_Key.Redo), QKeySequence("Ctrl+Y")])))
    return [undo, redo, None, *table.edit_actions]


def model_items(
    window: QWidget, toolbar: DescentToolbar, variables: Variables, suggestions: Suggestions, exporting: Exporting
) -> list[MenuItem]:
    def set_automatic() -> None:
        preferences.settings().setValue("suggest", "" if automatic.isChecked() else "asked")
        suggestions.set_automatic(automatic.isChecked())

    suggest = action(window, _("Suggest a Model"), suggestions.ask, "F8", "suggest")
    automatic = action(window, _("Suggest Automatically"), set_automatic, "", "suggest_automatically")
    automatic.setCheckable(True)
    automatic.setChecked(suggestions.automatic)
    formula = action(window, _("Copy as Excel &Formula"), exporting.formula, "", "copy_formula")
    descent = toolbar.run, toolbar.step, toolbar.reset
    return [*descent, None, suggest, automatic, None, *variables.feature_actions, None, formula]


def file_items(
    window: QWidget,
    opening: Opening,
    source: SourceFile,
    second: SecondFileOpening,
    saving: Saving,
    exporting: Exporting,
) -> list[MenuItem]:
    recent = QMenu(_("Open &Recent"), window)

    def list_recent() -> None:
        recent.clear()
        for path in preferences.recent_files():
            recent.addAction(action(recent, str(path).replace("&", "&&"), partial(opening.open, path)))
        if recent.isEmpty():
            recent.addAction(_("No files yet")).setEnabled(False)

    recent.aboutToShow.connect(list_recent)
    return [
        action(window, _("&New"), opening.new, _Key.New, "new"),
        action(window, _("&Open…"), opening.browse, _Key.Open, "open"),
        recent,
        sample_menu(window, opening),
        action(window, _("Open &Clipboard"), opening.open_clipboard, "Ctrl+Shift+V", "open_clipboard"),
        source.reload,
        source.preview,
        second.action,
        None,
        action(window, _("&Save"), saving.save, _Key.Save, "save"),
        action(window, _("Save &As…"), saving.save_as, "Ctrl+Shift+S", "save_as"),
        _submenu(
            window,
            _("&Export"),
            [
                action(window, _("&Report (PDF or HTML)…"), exporting.report, "Ctrl+P", "export_report"),
                action(window, _("Report &with Descent…"), exporting.report_with_descent, "", "export_descent_report"),
                action(window, _("&Data with Fitted Values…"), exporting.data, "", "export"),
                action(window, _("&Forecasts…"), exporting.forecasts, "", "export_forecasts"),
                action(window, _("&Script (NumPy or Octave)…"), exporting.script, "", "export_script"),
                action(window, _("Copy as E&xcel Formula"), exporting.formula, "", "export_formula"),
                action(window, _("&Animation of Descent (GIF)…"), exporting.animation, "", "export_animation"),
                action(window, _("&Trace of Descent (CSV)…"), exporting.trace, "", "export_trace"),
            ],
        ),
        None,
        action(window, _("&Quit"), partial(_quit, window), "Ctrl+Q", "quit"),
    ]


def _quit(window: QWidget) -> None:
    """Close each window until one stays. Qt's `closeAllWindows` would also close those of a caller of `show`."""
    windows = [each for each in QApplication.topLevelWidgets() if isinstance(each, type(window)) and each.isVisible()]
    for each in sorted(windows, key=lambda each: each is not window):
        each.raise_()
        if not each.close():
            return


def sample_menu(window: QWidget, opening: Opening) -> QMenu:
    samples = [action(window, _(text), partial(opening.open_sample, name)) for name, text in SAMPLE_NAMES.items()]
    return _submenu(window, _("Open Sa&mple"), samples)


def lesson_menu(window: QWidget, open_lesson: Callable[[Path], None], hand_in: QAction) -> QMenu:
    """The lessons are read when it first opens."""
    menu = QMenu(_("&Learn"), window)
    menu.setObjectName("lessons")

    def browse() -> None:
        if name := QFileDialog.getOpenFileName(window, _("Open Lesson"), "", f"{_('Lessons')} (*.toml)")[0]:
            open_lesson(Path(name))

    def list_lessons() -> None:
        for number, path in enumerate(built_in_lessons(), 1):
            title = f"{number // 10 or ''}&{number % 10}  {in_language(read_lesson(path).title)}"
            menu.insertAction(separator, action(menu, title, partial(open_lesson, path)))

    separator = menu.addSeparator()
    menu.addAction(action(menu, _("&Open Lesson…"), browse, "", "open_lesson"))
    menu.addAction(hand_in)
    menu.aboutToShow.connect(list_lessons, Qt.ConnectionType.SingleShotConnection)
    return menu


def preference_menus(window: QWidget, set_language: Callable[[str], None]) -> list[QMenu]:
    def set_theme(theme: str) -> None:
        preferences.settings().setValue("theme", theme)
        preferences.apply_theme()

    def choices(title: str, name: str, options: dict[str, str], choose: Callable[[str], None]) -> QMenu:
        group, items = QActionGroup(window), {}
        for value, text in ({"": _("As the System")} | options).items():
            items[value] = group.addAction(
                action(window, text, partial(choose, value), "", f"{name}_{value or 'system'}")
            )
            items[value].setCheckable(True)
        menu = _submenu(window, title, items.values())
        # Another window may have changed the choice.
        menu.aboutToShow.connect(lambda: items.get(preferences.choice(name), items[""]).setChecked(True))
        return menu

    return [
        choices(_("&Theme"), "theme", {"light": _("Light"), "dark": _("Dark")}, set_theme),
        choices("&Language / 言語", "language", LANGUAGES, set_language),
    ]


def help_items(
    window: QWidget, manual: Callable[[], object], announce: Callable[[str], None], fail: Callable[[Problem], None]
) -> list[MenuItem]:
    def add_to_menu() -> None:
        try:
            install_desktop_entry(preferences.data_folder().parent)
        except Refusal as refusal:
            fail(refusal.problem)
        else:
            announce(_("Planefit is now in the applications menu."))

    items: list[MenuItem] = [action(window, _("&Planefit Manual"), manual, "F1", "manual"), None]
    if sys.platform == "linux":
        items.append(action(window, _("Add to Applications &Menu"), add_to_menu, "", "desktop_entry"))
    return [*items, action(window, _("&About Planefit"), partial(show_about, window), "", "about")]


def _submenu(window: QWidget, title: str, items: Iterable[QAction]) -> QMenu:
    menu = QMenu(title, window)
    fill_menu(menu, items)
    return menu
