"""Saving never replaces what it should not, and a project tells nothing of what was left behind."""

import json
import zipfile

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMessageBox

from engine import read_table
from engine.data.read.formats import ReadOptions
from engine.project.archive import load_project
from engine.project.edits import DeleteColumn
from engine.project.shape_edits import rename

LINE = "x,y\n1,5\n2,8\n4,14\n"


@pytest.fixture
def line(tmp_path):
    (folder := tmp_path / "secret client").mkdir()
    (path := folder / "s.csv").write_text(LINE)
    return path


def do(user, name):
    user.trigger(name)
    user.wait()


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("manifest.json").decode()


def test_work_that_a_csv_would_not_give_back_stays_unsaved_until_it_is_in_a_project(start, line, dialogs, tmp_path):
    user = start(line)
    user.type_into_cell(2, 0, "Total")
    do(user, "save")
    assert "looks like a total" in user.window.bar.message.text()
    dialogs.path, dialogs.kind = tmp_path / "copy.csv", "CSV ("
    do(user, "save_as")
    assert "does not hold all" in user.window.bar.message.text()
    assert user.window.isWindowModified()
    dialogs.path, dialogs.kind, dialogs.button = tmp_path / "work", "", QMessageBox.StandardButton.Save
    assert user.window.close()
    assert (line.read_text("utf-8"), read_table(tmp_path / "work.planefit").columns[0].text(2)) == (LINE, "Total")


def test_the_second_window_on_a_project_asks(start, line, dialogs, tmp_path):
    first, path = start(line), tmp_path / "work.planefit"
    dialogs.path = path
    do(first, "save_as")
    second = start(path)
    for user, text in ((first, "6"), (first, "7"), (second, "9")):
        user.grid.model().setData(user.grid.model().index(0, 1), text)
        do(user, "save")
    assert (len(dialogs.questions), read_table(path).columns[1].text(0)) == (1, "7")
    assert second.window.isWindowModified()
    dialogs.choice = "Replace"
    do(second, "save")
    assert read_table(path).columns[1].text(0) == "9"
    dialogs.choice, dialogs.path = "Save As", tmp_path / "other.planefit"
    do(first, "save")
    assert [read_table(each).columns[1].text(0) for each in (path, dialogs.path)] == ["9", "7"]


def test_neither_an_export_nor_save_as_replaces_the_source_unasked(start, line, dialogs, link_to):
    user = start(line)
    for dialogs.path in (line, link_to(line)):
        do(user, "export")
        assert "Nothing was exported" in user.window.bar.message.text()
    do(user, "save_as")
    assert (len(dialogs.questions), line.read_text("utf-8")) == (1, LINE)


def test_a_project_keeps_no_old_name_or_outside_folder_and_still_reloads(start, line, dialogs, tmp_path):
    line.write_text(
        content := "salary,patient,tanaka,y\n¥1,007,1%,5\n¥4,012,2%,8\n¥2,045,4%,14\n¥9,046,5%,15\n", "utf-8"
    )
    user, path = start(), tmp_path / "shared" / "work.planefit"
    window, dialogs.path = user.window, path
    path.parent.mkdir()
    window.opening.open(line, ReadOptions(kinds={"patient": "text"}))
    user.wait()
    landscape = {"view": 0, "terms": ["salary", "tanaka"], "follow": False, "units": False}
    window.views.restore_view({"front": "model", "pages": {"landscape": landscape}})
    for edit in (DeleteColumn(0), DeleteColumn(1), rename(window.document.table, window.document.table.column(2), "x")):
        window.document.apply(edit, "")
    user.wait()
    window.autosave.keep()
    window.autosave.lane.wait()
    texts = manifest_of(window.autosave.path)
    assert load_project(window.autosave.path, private=True).source.path == line
    do(user, "save_as")
    assert not [word for word in ("salary", "patient", "tanaka") if word in texts + manifest_of(path)]
    assert not [word for word in ("secret", "s.csv") if word in manifest_of(path)]

    line.write_text(content.replace("5%", "6%"), "utf-8")
    user.open(path := path.rename(tmp_path / "shared" / "renamed.planefit"))
    do(user, "reload")
    assert window.document.table.named("x").text(3) == "6%"

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "another user"))
    assert not start(path).window.source.reload.isEnabled()


def test_a_version_1_project_finds_a_source_outside_its_folder(start, line, dialogs, tmp_path):
    user = start(line)
    dialogs.path = line.with_name("new.planefit")
    do(user, "save_as")
    manifest = json.loads(manifest_of(dialogs.path)) | {"version": 1}
    manifest["source"]["path"] = "../secret client/s.csv"
    del manifest["source"]["key"]
    (old := tmp_path / "shared" / "old.planefit").parent.mkdir()
    with zipfile.ZipFile(dialogs.path) as new, zipfile.ZipFile(old, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.writestr("table.parquet", new.read("table.parquet"))
    for _before_and_after_saving in range(2):
        user.open(old)
        assert user.window.document.origin.source.path == line
        do(user, "save")
    assert "secret" not in manifest_of(old)


def test_a_saved_name_is_the_sources_name(start, line):
    user = start(line)
    document = user.window.document
    document.apply(rename(document.table, document.table.columns[0], "hours"), "Rename")
    do(user, "save")
    assert document.table.columns[0].source_digest == read_table(line).columns[0].source_digest
    assert not user.window.isWindowModified()
