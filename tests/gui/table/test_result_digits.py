from gui.table.model import TableModel


def test_fitted_values_of_a_log_target_have_the_decimals_of_the_target(start, tmp_path):
    """Made up: the price doubles with each room."""
    (path := tmp_path / "houses.csv").write_text("rooms,price\n1,100000\n2,200000\n3,400000\n4,800000\n")
    user = start(path)
    user.window.document.change_model(log_target=True)
    user.wait()
    assert user.window.findChild(TableModel).shown(1, 2) == "200000"
