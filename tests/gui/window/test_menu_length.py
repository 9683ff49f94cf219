from PySide6.QtWidgets import QMenu


def test_no_menu_is_long(user):
    menus = user.window.menuBar().findChildren(QMenu)
    lengths = [sum(not action.isSeparator() for action in menu.actions()) for menu in menus]
    assert lengths
    assert max(lengths) <= 20
