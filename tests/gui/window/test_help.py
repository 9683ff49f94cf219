import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction

from engine import manual
from gui import preferences
from gui.window.manual import HELP, HELP_OVER_TIME, Manual
from resources import MANUAL, SAMPLES


def test_every_link_and_every_views_help_leads_somewhere():
    known = {*manual.pages(), *(section.link for page in manual.pages() for section in manual.sections(page))}
    links = {*HELP.values(), *HELP_OVER_TIME.values()}
    for page, text in manual.pages().items():
        links |= {page * link.startswith("#") + link for link in re.findall(r"\]\(([^)\s]+)\)", text)}
    assert [link for link in links - known if not (link.endswith(".png") and (MANUAL / link).exists())] == []


def test_f1_opens_the_manual_at_the_view_and_back_returns_from_a_link(user, qtbot):
    user.window.views.open("diagnostics")
    qtbot.keyClick(user.window, Qt.Key.Key_F1)
    shown = user.window.findChild(Manual)
    place = shown.text.verticalScrollBar().value()
    assert shown.text.textCursor().block().text() == "Findings" and 0 <= shown.text.cursorRect().top() < 60
    shown.text.anchorClicked.emit(QUrl("python.md"))
    assert shown.text.toPlainText().startswith("Python")
    shown.back.click()
    assert shown.text.toPlainText().startswith("Checking") and shown.text.verticalScrollBar().value() == place
    assert not shown.back.isEnabled()

    qtbot.keyClicks(shown.search, "LASSO ridge")
    qtbot.keyClick(shown.search, Qt.Key.Key_Return)
    assert shown.isVisible() and shown.text.textCursor().block().text() == "Ridge and lasso"
    assert {mark.cursor.selectedText().lower() for mark in shown.text.extraSelections()} == {"lasso", "ridge"}


def test_the_first_page_leads_to_every_other():
    linked = set(re.findall(r"\]\(([^)#]+)", manual.pages()[manual.START]))
    assert set(manual.pages()) - linked == {manual.START}


def test_in_japanese_f1_opens_the_japanese_page_and_then_the_views(start, qtbot, request):
    request.addfinalizer(lambda: preferences.apply_language("en"))
    preferences.apply_language("ja")
    window = start().window
    window.views.open("diagnostics")
    qtbot.keyClick(window, Qt.Key.Key_F1)
    shown = window.findChild(Manual)
    assert shown.text.toPlainText().startswith("はじめに") and "AI モデル" in shown.text.toPlainText()
    window.open_manual()
    assert shown.text.toPlainText().startswith("Checking")


def test_no_two_commands_share_a_key(user):
    commands = [each for each in user.window.findChildren(QAction) if each.isVisible()]  # A hidden one has no key.
    anywhere = [each for each in commands if each.shortcutContext() == Qt.ShortcutContext.WindowShortcut]
    keys = [key for each in anywhere for key in {key.toString() for key in each.shortcuts()} if key]
    assert {key for key in keys if keys.count(key) > 1} == set()


def test_the_first_launch_offers_ways_to_begin_until_a_file_is_opened(user, start):
    window = user.window
    assert all(part.isVisible() for part in (window.welcome, window.table, window.scene, window.cost))
    assert user.grid.hasFocus()
    user.open(SAMPLES / "made_up_house_prices.csv")
    assert not window.welcome.isVisible() and not start().window.welcome.isVisible()


def test_the_welcome_stays_under_a_new_table(user):
    user.press_button("New Table")
    assert user.window.document.name == "Untitled" and user.window.welcome.isVisible()


def test_the_welcome_stays_closed(user, start):
    user.press_button("×")
    assert not user.window.welcome.isVisible() and not start().window.welcome.isVisible()
