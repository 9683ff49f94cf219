"""The real window in Japanese, on data with no Latin letter: any English that shows has bypassed translation."""

import re

import pytest
from PySide6.QtCore import QCoreApplication, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QPainter, QTextDocumentFragment, QTextLayout
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QMenu,
    QTabBar,
    QTableView,
    QToolButton,
    QWidget,
)

from engine.text.translation import _
from gui import app, preferences
from gui.widgets.result_table import ResultTableView
from gui.window.about import show_about
from scripts.catalogues import forms, updated

_PROPERTIES = "text title windowTitle toolTip accessibleName accessibleDescription placeholderText suffix plainText"
_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)


def texts_of(root):
    """What the widgets show, or would on hovering, or would tell a screen reader."""
    found = []
    widgets = [root, *root.findChildren(QWidget)]
    for item in [*widgets, *(action for widget in widgets for action in widget.actions())]:
        found += [item.property(name) for name in _PROPERTIES.split()]
        if isinstance(item, QTabBar):
            found += map(item.tabText, range(item.count()))
        elif isinstance(item, QComboBox):
            found += map(item.itemText, range(item.count()))
        elif isinstance(item, QGraphicsView):
            found += [each.toPlainText() for each in item.items() if isinstance(each, QGraphicsTextItem)]
        elif isinstance(item, QTableView) and (model := item.model()):
            for column in range(model.columnCount()):
                found += [model.headerData(column, Qt.Orientation.Horizontal, role) for role in _ROLES]
                found += [model.index(row, column).data(role) for row in range(model.rowCount()) for role in _ROLES]
    return {plain(text) for text in found if isinstance(text, str)}


def plain(text):
    text = QTextDocumentFragment.fromHtml(text).toPlainText() if re.search("</|<br", text) else text
    return re.sub(r"\b(Ctrl|Alt|Shift)\+[\w+]+", "", text)


def clipped(root):
    def is_cut(widget):
        if isinstance(widget, QAbstractButton):
            needed = widget.fontMetrics().size(Qt.TextFlag.TextShowMnemonic, widget.text()).width() + 4
            return widget.width() < needed and not (isinstance(widget, QToolButton) and not widget.icon().isNull())
        return type(widget) is QLabel and not widget.wordWrap() and widget.width() < widget.sizeHint().width()

    return [widget.text() for widget in root.findChildren(QWidget) if widget.isVisible() and is_cut(widget)]


@pytest.fixture
def japanese(qapp):
    preferences.apply_language("ja")
    yield
    preferences.apply_language("en")


@pytest.fixture
def painted(monkeypatch):
    """Text that views draw for themselves, as the 3D scene does."""
    texts, draw = set(), QPainter.drawText

    def record(painter, *arguments):
        texts.update(each for each in arguments if isinstance(each, str))
        return draw(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", record)
    return texts


@pytest.fixture
def user(japanese, painted, start, japanese_file):
    user = start(japanese_file)
    user.window.resize(1366, 740)
    user.wait()
    return user


def test_every_menu_and_page_is_japanese_and_fits(user, painted, english_in):
    window, seen = user.window, set()
    buttons = {
        "model": ["Formula and options"],
        "comparison": ["Pin the Current Model", "Each feature alone", "Degrees"],
        "penalty": ["Lasso", "No penalty"],
        "landscape": ["3D bowl", "Coefficients"],
        "race": ["Scalings", "End Race"],
    }
    for menu in window.findChildren(QMenu):
        menu.aboutToShow.emit()
    for name, page in window.views.pages.items():
        window.views.open(name)
        for text in [None, *buttons.get(name, [])]:
            if text:
                user.press_button(_(text))
            user.wait()
            for _level in range(3):  # Layouts settle one level at a time.
                QCoreApplication.processEvents()
            seen |= texts_of(window)
            assert (clipped(window), page.horizontalScrollBar().maximum(), window.width()) == ([], 0, 1366), name
    assert {"ファイル(&F)", "決定係数 R²", "&3  学習率"} <= seen
    assert {"気温", "厳密解"} <= painted
    assert english_in((seen | painted) - set(map(str, preferences.recent_files()))) == {}


def test_dialogs_are_japanese_down_to_the_buttons_of_qt(user, english_in):
    window, seen = user.window, []

    def read_and_close():
        dialog = QApplication.activeModalWidget()
        seen.append((texts_of(dialog), clipped(dialog)))
        dialog.reject()

    user.trigger("import_settings")
    user.wait()
    read_and_close()
    show_about(window).findChild(ResultTableView).setParent(None)  # The libraries' names and licences are their own.
    read_and_close()
    user.type_into_cell(0, 0, "9")
    user.wait()
    for name in ("copy_image", "new"):
        QTimer.singleShot(0, read_and_close)
        user.trigger(name)
    assert [cut for _texts, cut in seen] == [[]] * 4
    encodings = {"UTF", "EUC", "JP", "GBK", "Big"}
    assert set(english_in(set().union(texts_of(window), *(texts for texts, _cut in seen)))) <= encodings


def test_qts_own_file_dialog_is_japanese(japanese, qtbot):
    qtbot.addWidget(dialog := QFileDialog(options=QFileDialog.Option.DontUseNativeDialog))
    assert not [text for label in dialog.findChildren(QLabel) if re.search("[a-z]", text := label.text())]


def test_a_report_and_a_failure_to_write_it_are_japanese(user, painted, dialogs, tmp_path, english_in):
    for dialogs.path in (tmp_path / "報告.html", tmp_path / "不在" / "報告.html"):
        user.trigger("export_report")
        user.wait()
    html = (tmp_path / "報告.html").read_text("utf-8")
    assert '<html lang="ja">' in html
    assert "偏回帰係数" in html
    assert any("書き込めませんでした" in text for text in texts_of(user.window))
    shown = [text.replace(str(tmp_path), "") for text in texts_of(user.window)]
    assert english_in([*plain(html).splitlines(), *painted, *shown]) == {}


def test_the_font_has_every_character(japanese):
    if not QFontDatabase.families(QFontDatabase.WritingSystem.Japanese):
        pytest.skip("no Japanese font is installed")
    characters = {char for each in updated("ja") for text in forms(each.string) for char in text}
    layout = QTextLayout("".join(sorted(filter(str.isprintable, characters))), QApplication.font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    glyphs = [glyph for run in layout.glyphRuns() for glyph in run.glyphIndexes()]
    assert len(glyphs) > 500
    assert 0 not in glyphs


def test_choosing_a_language_carries_each_windows_work_over_and_is_remembered(user, start, monkeypatch):
    monkeypatch.setattr(app, "_show", lambda window: (windows.append(window), window)[1])
    windows = []
    user.type_into_cell(0, 0, "9")
    user.wait()
    project = user.window.document.project
    other, asking = start().window, start().window
    show_about(asking)
    user.trigger("language_en")
    try:
        assert [window.menuBar().actions()[0].text() for window in windows] == ["&File"] * 2
        assert [window.isVisible() for window in (user.window, other, asking)] == [False, False, True]
        english = windows[-1]
        assert (english.document.project, english.document.modified) == (project, True)
        assert preferences.chosen_language() == "en"
    finally:
        app.dispose(*windows)
