"""The bar's way back from a rule of reading, and that the choice lasts."""

from engine.project.archive import load_project, save_project
from gui.files.import_dialog import ImportDialog

NATION = "region,x,y\nJapan,563,65\na,120,15\nb,118,11\nc,230,27\nd,95,12\n"


def test_a_skipped_total_comes_back_with_one_click_and_stays(start, tmp_path):
    (path := tmp_path / "regions.csv").write_text(NATION)
    user = start(path)
    document = user.window.document
    assert len(document.table) == 4
    user.click(user.window.bar.buttons["Keep All Rows"])
    user.wait()
    assert len(document.table) == 5
    user.trigger("reload")
    user.wait()
    assert len(document.table) == 5
    save_project(saved := tmp_path / "regions.planefit", document.project, document.origin.source)
    assert load_project(saved).source.options.all_rows


def test_import_settings_turn_a_way_back_on_and_off(start, qtbot, tmp_path):
    (path := tmp_path / "regions.csv").write_text(NATION)
    user = start(path)
    for rows in (5, 4):
        user.trigger("import_settings")
        dialog = next(each for each in user.window.findChildren(ImportDialog) if each.isVisible())
        assert dialog.switches["all_rows"].isChecked() == (rows == 4)
        dialog.switches["all_rows"].click()
        qtbot.waitUntil(lambda dialog=dialog: dialog.result_table.columnCount() > 0)
        assert not dialog.switches["as_stored"].isEnabled()
        dialog.accept()
        user.wait()
        assert len(user.window.document.table) == rows


def test_one_click_settles_a_code_in_two_columns(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b,y\n34,5,1\n-999,7,4\n51,-999,2\n45,6,8\n62,9,5\n29,4,3\n")
    user = start(path)
    user.click(user.window.bar.buttons["-999 is missing"])
    user.wait()
    assert [column.convention.missing_codes for column in user.window.document.table.columns] == [(-999,), (-999,), ()]
    assert user.window.bar.isHidden()


def test_the_bar_says_why_a_column_blank_at_the_end_is_the_target(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("new,a,b\n1,2,3\n3,7,1\n2,1,4\n5,8,1\n,2,5\n,8,9\n")
    assert "“new” is the default target" in start(path).window.bar.message.text()


def test_a_reload_under_way_is_dropped_when_made_up_data_replaces_the_table(start, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,2\n2,5\n3,7\n")
    user = start(path)
    user.trigger("reload")
    user.trigger("make_up_data")
    made_up = user.window.document.table
    user.wait()
    assert user.window.document.table is made_up
