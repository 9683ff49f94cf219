import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QToolTip
from pytest import approx

from engine import read_table
from gui import preferences
from gui.files.import_dialog import ImportDialog

MESSY = "売上表,,\n,,\n店,広告費,売上\n東京,1円,12\n大阪,2円,14\n福岡,3円,16\n合計,6円,42\n".encode("cp932")


@pytest.fixture
def messy(tmp_path):
    (path := tmp_path / "messy.csv").write_bytes(MESSY)
    return path


def test_a_clean_file_opens_in_silence_and_a_messy_one_says_what_was_done(start, messy, tmp_path):
    (clean := tmp_path / "clean.csv").write_text("x,y\n1,2\n2,5\n")
    user = start(clean)
    assert not user.window.bar.isVisible()
    user.open(messy)
    assert user.plane() == approx([10, 2])
    assert "total" in user.window.bar.message.text()
    assert "Read as CP1252" in user.window.bar.buttons


def test_the_preview_overrules_the_reading(start, messy, qtbot):
    user = start(messy)
    user.press_button("Import Settings")
    dialog = user.window.findChild(ImportDialog)
    user.wait()
    user.choose(dialog.result_table.cellWidget(0, 1), "text")
    user.wait()
    user.press_button("Open Like This")
    assert user.window.document.table.named("広告費").kind == "text"


def test_the_preview_reaches_the_last_of_many_columns(start, tmp_path):
    rows = [[f"c{j}" for j in range(90)], *([str(j + row * row) for j in range(90)] for row in range(1, 4))]
    (path := tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    user = start(path)
    user.window.source.preview.trigger()
    user.wait()
    table = user.window.findChild(ImportDialog).result_table
    table.scrollTo(table.model().index(0, 89))
    assert table.item(3, 89).text() == "98"
    assert all(table.cellWidget(0, column) for column in range(table.columnAt(0), 90))
    user.choose(table.cellWidget(0, 89), "text")
    user.wait()
    assert table.cellWidget(0, 89).value == "text"
    user.press_button("Open Like This")
    assert user.window.document.table.named("c89").kind == "text"


def test_an_ambiguous_date_offers_its_readings(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("when,x,y\n01/02/2024,1,10\n03/02/2024,2,12\n05/04/2024,3,15\n")
    user = start(path)
    assert "when" in user.window.bar.message.text()
    user.type_into_cell(2, 0, "06/04/2024")
    user.click(next(iter(user.window.bar.buttons.values())))
    column = user.window.document.table.named("when")
    assert (column.doubt, column.values[:3].tolist()) == (None, [45323, 45325, 45388])


def test_save_never_overwrites_a_messy_file_and_a_project_keeps_the_view(start, messy, dialogs, tmp_path):
    user = start(messy)
    user.type_into_cell(0, 2, "13")
    user.click(user.window.cost.gap)
    dialogs.path = tmp_path / "work"
    user.trigger("save")
    user.wait()
    assert messy.read_bytes() == MESSY
    assert preferences.recent_files()[:2] == [tmp_path / "work.planefit", messy]
    again = start(tmp_path / "work.planefit").window
    assert (again.document.table.named("売上").values[0], again.cost.gap.isChecked()) == (13, True)


def test_a_failed_save_keeps_the_window_and_the_work(user, dialogs, tmp_path):
    user.type_into_cell(0, 2, "13")
    dialogs.path, dialogs.button = tmp_path / "no such folder" / "work", QMessageBox.StandardButton.Save
    assert not user.window.close()
    assert "could not be written" in user.window.bar.message.text()
    assert user.window.isWindowModified()


def test_a_changed_source_is_offered_for_reloading_and_not_overwritten(start, tmp_path, qtbot, dialogs):
    (path := tmp_path / "a.csv").write_text("x,z,y\n1,0,5\n2,1,8\n")
    user = start(path)
    path.write_text(changed := "x,z,y\n1,0,5\n2,1,9\n3,1,13\n")
    qtbot.waitUntil(user.window.bar.isVisible)
    user.trigger("save")
    user.press_button("Reload")
    user.wait()
    assert (path.read_text("utf-8"), user.plane()) == (changed, approx([1, 4, 0], abs=1e-5))


def test_export_has_the_fitted_values(user, dialogs, tmp_path):
    dialogs.path = tmp_path / "out.xlsx"
    user.trigger("export")
    user.wait()
    assert read_table(dialogs.path).named("fitted (Planefit)").values[0] == approx(
        7.6826 + 0.66562 * 24 + 0.34 * 235, abs=0.01
    )


def test_markup_in_a_name_stays_text(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("x <b>bold</b>,flat <i>,y\n1,1,2\n2,1,5\n")
    user = start(path)
    user.wait()
    labels = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text() or "<i>" in label.text()]
    assert len(labels) >= 2
    assert {label.textFormat().name for label in labels} == {"PlainText"}
    view = user.window.model.variables.features.viewport()
    QApplication.sendEvent(view, QHelpEvent(QEvent.Type.ToolTip, QPoint(40, 8), view.mapToGlobal(QPoint(40, 8))))
    assert "&lt;b&gt;" in QToolTip.text()
    QToolTip.hideText()


def test_an_open_windows_work_is_not_offered_to_another(user, start, qtbot):
    user.type_into_cell(0, 2, "500")
    qtbot.waitUntil(user.window.autosave.path.exists)
    other = start().window
    assert not other.recovery_bar.isVisible()
    assert other.close()
    assert user.window.autosave.path.exists()


def test_work_comes_back_after_a_kill(start, qtbot, tmp_path):
    script = """if True:
        import pathlib, sys
        from PySide6.QtWidgets import QApplication, QTableView
        from gui import app, preferences
        preferences.data_folder = lambda: pathlib.Path(sys.argv[1])
        application, window = QApplication([]), app.create_window()
        model = window.findChild(QTableView, "data_table").model()
        model.setData(model.index(0, 2), "4321")
        application.exec()
    """
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script, preferences.data_folder()], env=environment) as crashing:
        try:
            qtbot.waitUntil(lambda: any(tmp_path.glob("data/recovery/*.planefit")), timeout=30_000)
        finally:
            crashing.kill()
    user = start()
    user.press_button("Restore")
    user.wait()
    assert user.window.document.table.named("sessions").values[0] == 4321
    assert user.window.isWindowModified()
    assert list(tmp_path.glob("data/recovery/*.planefit")) == [user.window.autosave.path]
