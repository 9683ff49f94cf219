"""From a shop's workbook to a forecast with the budget on its second sheet."""

from PySide6.QtWidgets import QInputDialog

from tests.engine.output.test_plan_report import BUDGET, write_workbook


def test_the_bar_offers_the_forecast_and_the_budget_comes_from_the_other_sheet(start, tmp_path):
    user = start(path := write_workbook(tmp_path / "shop.xlsx"))
    window, document = user.window, user.window.document
    user.click(window.bar.buttons["Forecast over time"])
    user.wait()
    assert window.equation.text() == "“売上 (合計)” is forecast from its own history."
    assert "Forecast over time" not in window.bar.buttons
    document.set_model(document.spec.adding(document.table.named("広告費").id))
    window.second_file.open(path)
    user.wait()
    dialog = window.findChild(QInputDialog)
    assert (dialog.comboBoxItems(), dialog.textValue()) == (["実績", "予算"], "予算")
    dialog.accept()
    user.wait()
    assert document.table.named("広告費").values[60:].tolist() == BUDGET
    user.type_into_cell(71, 4, "200000")
    user.wait()
    assert (len(document.table), document.table.named("広告費").values[-1]) == (72, 200_000)
