"""The bar's way back from a rule of reading, and that the choice lasts."""

from engine.project.archive import load_project, save_project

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
