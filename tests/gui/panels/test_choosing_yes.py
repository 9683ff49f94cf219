from PySide6.QtCore import Qt


def test_the_other_text_becomes_the_yes(start, tmp_path, qtbot):
    path = tmp_path / "made_up.csv"
    path.write_text("x,renewed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,yes\n")
    user = start(path)
    session, variables = user.window.session, user.window.model.variables
    assert variables.yes.currentText() == "yes" and variables.log.isHidden()
    assert session.snapshot.current.fitted[0] < 0.5
    qtbot.keyClick(variables.yes, Qt.Key.Key_Up)
    user.wait()
    assert session.snapshot.current.outcome == "renewed = no"
    assert session.snapshot.current.fitted[0] > 0.5
