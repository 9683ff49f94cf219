from PySide6.QtWidgets import QMessageBox


def test_quit_closes_every_window_and_stops_at_cancel(start, dialogs):
    users = []
    for _window in range(2):
        users.append(user := start())
        user.type_into_cell(0, 0, "500")
        user.wait()
    users[1].trigger("quit")
    assert len(dialogs.questions) == 1 and all(user.window.isVisible() for user in users)
    dialogs.button = QMessageBox.StandardButton.Discard
    users[1].trigger("quit")
    assert len(dialogs.questions) == 3 and not any(user.window.isVisible() for user in users)
