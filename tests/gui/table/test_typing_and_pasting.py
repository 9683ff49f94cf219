"""Input methods and other programs' clipboards, replayed with the events and formats that those send."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeySequence
from PySide6.QtTest import QTest

from gui.display import input_method_settings
from gui.table.clipboard import copied_from, fetch


def compose(*texts, confirmed=""):
    for text in texts:
        event = QInputMethodEvent(text, [])
        event.setCommitString(confirmed)
        QGuiApplication.sendEvent(QGuiApplication.focusObject(), event)


def click(user, widget, point):
    """Through the window, as the system's clicks come."""
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=widget.mapTo(user.window, point))


def click_cell(user, row, column):
    click(user, user.grid.viewport(), user.grid.visualRect(user.grid.model().index(row, column)).center())


def cell(user, row, column):
    return user.window.document.table.columns[column].text(row)


def test_unconfirmed_text_stays_in_its_own_cell(user):
    click_cell(user, 0, 0)
    compose("２", "２５")
    click_cell(user, 2, 1)
    compose("９")
    click(user, user.window.scene, QPoint(5, 100))
    click_cell(user, 3, 0)
    compose("１")
    compose("", confirmed="１")
    compose("２")
    user.window.table.commit_editing()
    assert [cell(user, 0, 0), cell(user, 2, 1), cell(user, 3, 0)] == ["２５", "９", "１２"]

    user.window.table.name_editor.start(0)
    compose("あ")
    click_cell(user, 5, 1)
    assert user.window.document.table.names[0] == "あ"


def test_a_cancelled_or_undone_composition_leaves_the_cell_as_it_was(user):
    user.type_into_cell(4, 1, "7")
    click_cell(user, 0, 0)
    compose("７", "")
    click_cell(user, 1, 0)
    compose("６")
    user.trigger("undo")
    click_cell(user, 2, 0)
    assert [cell(user, 0, 0), cell(user, 1, 0), cell(user, 4, 1)] == ["24", "93", "7"]


@pytest.mark.parametrize(
    ("environment", "modules"),
    [
        ({"QT_IM_MODULE": "fcitx"}, "fcitx;ibus"),
        ({"QT_IM_MODULES": "wayland;fcitx", "QT_IM_MODULE": "xim"}, "wayland;fcitx;ibus"),
        ({"XMODIFIERS": "@im=fcitx"}, "wayland;fcitx;ibus"),
        ({"QT_IM_MODULE": "ibus", "XMODIFIERS": "@im=fcitx"}, None),
        ({}, None),
    ],
)
def test_only_fcitx_is_reached_through_the_ibus_portal(environment, modules):
    assert input_method_settings(environment) == ({"QT_IM_MODULES": modules, "IBUS_USE_PORTAL": "1"} if modules else {})


class AsOnWayland(QMimeData):
    def hasFormat(self, name):
        return "charset" not in name and super().hasFormat(name)


def test_text_in_utf_8_is_preferred_though_qt_does_not_list_it():
    content = AsOnWayland()
    content.setData("text/plain", rb"\u6771")
    content.setData("text/plain;charset=utf-8", "東".encode())
    assert bytes(copied_from(fetch(content)).text).decode() == "東"


def test_a_paste_takes_the_best_of_the_formats_on_offer(user):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    excel = (
        f'<Table xmlns="{space}" xmlns:ss="{space}"><Row><Cell><Data ss:Type="Number">1.25</Data></Cell></Row></Table>'
    )
    calc = '<meta name="generator" content="LibreOffice"/><table><tr><td sdval="0.0875">8.8%</td></tr></table>'
    offers = [
        {"text/plain": "\\u6771\\u4eac", "text/plain;charset=utf-8": "東京"},
        {"text/plain": "8.8%", "text/html": calc},
        {"text/plain": "1\r\n", 'application/x-qt-windows-mime;value="XML Spreadsheet"': excel},
    ]
    for row, formats in enumerate(offers):
        content = QMimeData()
        for name, text in formats.items():
            content.setData(name, text.encode())
        QGuiApplication.clipboard().setMimeData(content)
        click_cell(user, row, 0)
        QTest.keySequence(user.grid, QKeySequence.StandardKey.Paste)
    assert [cell(user, row, 0) for row in range(3)] == ["東京", "0.0875", "1.25"]
