"""Reshaping and filling from above: undone in one step, repeated by Reload, never saved over the source."""

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialogButtonBox

from engine.project.edits import DeleteColumn
from engine.project.shape_edits import rename
from gui.files.total_dialog import TotalDialog

WIDE = "item,Jan 2024,Feb 2024,Mar 2024,Apr 2024,Total\nads,1,3,2,5,11\nsales,12,31,22,52,117\n"
LONGER = "item,Jan 2024,Feb 2024,Mar 2024,Apr 2024,May 2024\nads,1,3,2,5,4\nsales,12,31,22,52,41\nrain,1,0,0,2,1\n"


@pytest.fixture
def wide(tmp_path):
    (path := tmp_path / "shop.csv").write_text(WIDE)
    return path


def do(user, name):
    user.trigger(name)
    user.wait()


def target_of(document):
    return document.table.column(document.spec.target).name


def test_one_click_reshapes_and_one_undo_takes_it_back(start, wide):
    user = start(wide)
    document, bar = user.window.document, user.window.bar
    before = document.project
    user.click(bar.buttons["Reshape into Dated Rows"])
    user.wait()
    assert (document.table.names, target_of(document)) == (["date", "ads", "sales"], "sales")
    assert "2024-01-01 to 2024-04-01" in bar.message.text()
    do(user, "undo")
    assert document.project == before
    assert bar.buttons["Reshape into Dated Rows"].isVisible()
    do(user, "redo")
    assert len(document.table) == 4
    assert not bar.isVisible()


def test_save_leaves_the_source_and_a_project_repeats_the_reshaping(start, wide, dialogs, tmp_path):
    user = start(wide)
    document = user.window.document
    document.apply(DeleteColumn(document.table.named("Total").id), "")
    do(user, "reshape")
    do(user, "reload")
    assert document.table.names == ["date", "ads", "sales"]
    document.apply(rename(document.table, document.table.named("sales"), "takings"), "")
    dialogs.path = tmp_path / "work"
    do(user, "save")
    assert wide.read_text("utf-8") == WIDE

    wide.write_text(LONGER)
    user = start(tmp_path / "work.planefit")
    document = user.window.document
    for _again in range(2):
        do(user, "reload")
        assert (document.table.names, target_of(document)) == (["date", "ads", "takings", "rain"], "takings")
        assert document.table.named("takings").values.tolist() == [12, 31, 22, 52, 41]

    wide.write_text("x,y\n1,2\n2,5\n")
    do(user, "reload")
    assert "nothing to reshape" in user.window.bar.message.text()
    assert len(document.table) == 5


def test_a_reshaped_copy_is_saved_and_reloaded_like_any_csv(start, wide, dialogs, tmp_path):
    user = start(wide)
    do(user, "reshape")
    dialogs.path, dialogs.kind = tmp_path / "rows.csv", "CSV ("
    do(user, "save_as")
    user.type_into_cell(0, 2, "13")
    do(user, "save")
    assert dialogs.path.read_text("utf-8-sig").splitlines()[:2] == ["date,ads,sales", "2024-01-01,1,13"]
    do(user, "reload")
    assert user.window.document.table.named("sales").values.tolist() == [13, 31, 22, 52]
    assert wide.read_text("utf-8") == WIDE


def test_filling_from_above_undoes_and_is_repeated_by_reload(start, dialogs, tmp_path):
    (path := tmp_path / "shops.csv").write_text("shop,x,y\nEast,1,5\n,,8\nWest,4,14\n,5,18\n")
    user = start(path)
    document = user.window.document
    user.grid.go_to(0, 0)
    next(each for each in user.window.findChildren(QAction) if each.text() == "Fill Blan&ks from Above").trigger()
    assert document.table.columns[0].listed() == ["East", "East", "West", "West"]
    do(user, "undo")
    do(user, "reload")
    assert document.table.columns[0].listed() == ["East", "", "West", ""]
    next(each for each in user.window.findChildren(QAction) if each.text() == "Fill Blan&ks from Above").trigger()
    dialogs.path = tmp_path / "work"
    do(user, "save_as")

    path.write_text(path.read_text("utf-8") + ",6,21\n")
    user = start(tmp_path / "work.planefit")
    do(user, "reload")
    shop, x, _y = user.window.document.table.columns
    assert (shop.listed(), x.listed()) == (["East", "East", "West", "West", "West"], ["1", "", "4", "5", "6"])


def test_receipts_are_totalled_from_the_menu_and_undone_in_one_step(start, tmp_path):
    rows = [f"2024-{month:02}-{day:02},{month}\n" for month in (1, 3, 5, 7) for day in range(1, 32) for _each in "ab"]
    (path := tmp_path / "till.csv").write_text("sold,amount\n" + "".join(rows))
    user = start(path)
    document = user.window.document
    before = document.project
    do(user, "total")
    user.window.findChild(TotalDialog).findChild(QDialogButtonBox).accepted.emit()
    user.wait()
    assert document.table.named("amount").values.tolist() == [62, 186, 310, 434]
    assert document.spec.time == document.table.named("sold").id
    assert "248 rows were totalled" in user.window.bar.message.text()
    do(user, "undo")
    assert document.project == before
