"""The sizes of the panes, as a project keeps them."""


def test_a_project_saved_with_hidden_panes_opens_with_room_for_them(user, dialogs, tmp_path):
    panes, dialogs.path = user.window.panes, tmp_path / "a.planefit"
    sizes = panes.sizes()
    user.trigger("show_table")
    user.qtbot.waitUntil(lambda: not panes.sizes()[0])
    user.trigger("save_as")
    user.wait()
    user.trigger("show_table")
    user.open(dialogs.path)
    assert panes.sizes() == sizes


def test_a_project_keeps_the_sizes_that_were_chosen(user, dialogs, tmp_path):
    panes, dialogs.path = user.window.panes, tmp_path / "a.planefit"
    panes.moveSplitter(500, 1)
    user.trigger("save_as")
    user.wait()
    panes.moveSplitter(400, 1)
    user.open(dialogs.path)
    assert panes.sizes()[0] == 500
