"""The bar on an untidy file: short at first, complete when unfolded, and in the window's language."""

from gui import app, preferences

UNTIDY = (
    "Sales by shop\n\nshop,share of all the visits,takings,staff,y\n"
    "a,10%,$120,NA,15\nb,20%,$118,2,11\nc,30%,$230,5,27\nd,40%,$95,3,12\nTotal,100%,$563,10,65\n"
    "\nOther table\n\nkind,u,v\np,1,2\nq,3,5\nr,4,4\n"
)


def test_a_long_list_of_notes_is_folded_and_loses_none(start, tmp_path):
    (path := tmp_path / "shops.csv").write_text(UNTIDY)
    user = start(path)
    bar, problems = user.window.bar, user.window.document.origin.problems
    assert bar.message.text().startswith("Read only the first table")
    assert "amounts in $" not in bar.message.text()
    user.click(bar.unfold)
    assert len(bar.message.text().splitlines()) == len(problems)
    assert "amounts in $" in bar.message.text()
    assert "--header-row" not in bar.message.text()


def test_the_notes_follow_a_change_of_language(start, tmp_path, monkeypatch, qtbot):
    (path := tmp_path / "shops.csv").write_text(UNTIDY)
    user, windows = start(path), []
    monkeypatch.setattr(app, "_show", lambda window: (windows.append(window), window)[1])
    user.trigger("language_ja")
    (japanese,) = windows
    try:
        qtbot.waitUntil(lambda: not japanese.has_work)
        assert japanese.bar.message.text().startswith("最初の表だけ")
        assert "--header-row" not in japanese.bar.message.text()
    finally:
        app.dispose(japanese)
        preferences.apply_language("en")
