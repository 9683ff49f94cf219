"""Predicting a second file in the window."""

import csv

import numpy as np
import pytest
from pytest import approx

from engine.project.archive import load_project
from gui.headless import save_report

FIRST = "area,age,price\n30,5,101\n45,20,128\n60,8,187\n75,30,204\n90,2,281\n52,11,160\n"
ROWS = np.array([line.split(",") for line in FIRST.split()[1:]], float)


@pytest.fixture
def second(tmp_path):
    (path := tmp_path / "new.csv").write_text("house,age,area\nElm Road,10,50\nOak Lane,10,400\n")
    return path


@pytest.fixture
def first(tmp_path):
    (path := tmp_path / "sold.csv").write_text(FIRST)
    return path


@pytest.fixture
def user(start, dialogs, first, second):
    user = start(first)
    user.wait()
    dialogs.path = second
    user.trigger("predict_file")
    user.wait()
    return user


def page(user):
    return user.window.views.pages["forecasts"].widget()


def listed(user):
    user.wait()
    return page(user).sections.tables[0].view.tables.table.rows


def least_squares(*row):
    return np.linalg.lstsq(np.column_stack([np.ones(6), ROWS[:, : len(row)]]), ROWS[:, 2])[0] @ [1, *row]


def test_the_forecasts_are_listed_by_name_and_follow_the_model(user):
    near, far = listed(user)
    assert (near[0], near[1], far[-1]) == ("Elm Road", approx(least_squares(50, 10)), "extrapolation: area")
    document = user.window.document
    document.set_model(document.spec.using([0]))
    assert listed(user)[0][1] == approx(least_squares(50))
    user.press_button("Remove File")
    user.wait()
    assert not page(user).sections.isVisible()
    user.trigger("undo")
    assert listed(user)[0][0] == "Elm Road"


def test_a_file_that_gives_the_target_is_solved_for_a_feature(user, dialogs, second):
    second.write_text(f"age,price\n10,{least_squares(50, 10)}\n")
    user.press_button("Predict Another File")
    user.wait()
    assert page(user).notices.problems[0].columns == ("area",) and not page(user).save.isEnabled()
    user.press_button("Solve for")
    assert listed(user)[0][2] == approx(50)
    user.choose(page(user).unknown, "price")
    user.wait()
    user.press_button("Leave It Out")
    assert listed(user)[0][1] == approx(np.polyval(np.polyfit(ROWS[:, 1], ROWS[:, 2], 1), 10))


def test_the_forecasts_are_saved_reported_and_kept_but_never_written_over_their_file(user, dialogs, second, tmp_path):
    def answer(name):
        dialogs.path = tmp_path / name
        return dialogs.path

    path = answer("out.csv")
    user.press_button("Save Forecasts")
    user.wait()
    near = next(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert (near["house"], float(near["forecast (Planefit)"])) == ("Elm Road", approx(least_squares(50, 10)))
    before = answer(second.name).read_bytes()
    for command in ("export_forecasts", "export"):
        user.trigger(command)
        user.wait()
    assert second.read_bytes() == before and "is the file to predict" in user.window.bar.message.text()
    path = answer("report.html")
    user.trigger("export_report")
    user.wait()
    assert "Oak Lane" in path.read_text("utf-8")
    assert user.window.document.modified
    path = answer("work.planefit")
    user.trigger("save")
    user.wait()
    assert load_project(path).project.second.table.names == ["house", "age", "area"]


def test_the_report_command_has_the_second_files_forecasts(first, second, tmp_path, monkeypatch):
    for name in ("start_application", "dispose"):  # The tests share one application.
        monkeypatch.setattr(f"gui.headless.{name}", lambda: None)
    save_report({"file": first, "predict": second, "output": (path := tmp_path / "report.html")})
    assert "Elm Road" in path.read_text("utf-8") and f"{least_squares(50, 10):.2f}" in path.read_text("utf-8")
