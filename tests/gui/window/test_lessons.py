import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

from engine.lessons import built_in_lessons, read_lesson
from engine.text.translation import LANGUAGES
from gui.window.main_window import MainWindow


def tick(user, row):
    features = user.window.model.variables.features
    features.setCurrentRow(row)
    user.qtbot.keyClick(features, Qt.Key.Key_Space)


def set_by_hand(user, *texts):
    for row, text in enumerate(texts):
        user.type_into_cell(row, 1, text, user.window.model.coefficients)


def set_alpha(text):
    return lambda user: user.type_into_field(user.window.toolbar.alpha, text)


def press(*captions):
    return lambda user: [(user.press_button(caption), user.wait()) for caption in captions]


def set_degree(user, degree):
    user.window.model.more.restore_view(True)
    user.window.model.more.content.degree.setValue(degree)


def use_the_starred_degree(user):
    press("Degrees")(user)
    view = user.window.views.open("comparison").table.view
    view.selectRow(next(row for row, cells in enumerate(view.tables.table.rows) if "★" in cells[0]))
    user.press_button("Use Selected")


PLAYS = {
    "1_by_hand": [
        lambda user: set_by_hand(user, "0", "1"),
        lambda user: set_by_hand(user, "100", "0.45", "0.5"),
        press("Run"),
    ],
    "2_two_features": [lambda user: (tick(user, 1), tick(user, 0)), lambda user: tick(user, 0), press("Show Me")],
    "3_learning_rate": [press("Run"), set_alpha("0.6"), set_alpha("1.6"), press("Show Me", "Ladder")],
    "4_scaling": [press("Run"), press("Show Me"), lambda user: user.choose(user.window.toolbar.scaling, "standard")],
    "5_overfitting": [
        lambda user: set_degree(user, 2),
        lambda user: set_degree(user, 10),
        press("Show Me"),
        use_the_starred_degree,
    ],
    "6_one_bad_point": [
        press("Show Me"),
        press("Exclude row 8"),
        lambda user: (user.trigger("undo"), user.type_into_cell(7, 0, "5.8")),
    ],
}


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_each_lesson_can_be_played_through(user, path):
    menu, panel = user.window.findChild(QMenu, "lessons"), user.window.lesson
    menu.aboutToShow.emit()
    menu.actions()[built_in_lessons().index(path)].trigger()
    user.wait()
    for place, play in enumerate(PLAYS[path.stem]):
        assert panel.place == place
        play(user)
        user.wait()
    assert panel.place == len(panel.lesson.step)
    user.press_button("Close")
    assert not panel.isVisible()


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_each_lesson_is_in_every_language(path):
    lesson = read_lesson(path)
    assert all(
        set(words) == set(LANGUAGES) for words in (lesson.title, lesson.ending, *(step.text for step in lesson.step))
    )


def test_a_lesson_never_takes_the_place_of_work(user):
    user.type_into_cell(0, 2, "500")
    user.window.open_lesson(built_in_lessons()[0])
    user.wait()
    (other,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.lesson.isVisible()]
    assert other is not user.window
    assert user.window.document.table.columns[2].values[0] == 500
    assert other.close()


@pytest.mark.parametrize(
    ("done", "words"),
    [("{ forecasts = 1 }", ""), ("{ forcasts = 1 }", "cannot notice “forcasts”"), ("{ forecasts = ", "line 6")],
)
def test_a_teachers_own_lesson_opens_or_says_what_is_wrong(user, tmp_path, dialogs, done, words):
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n2,5\n3,7\n")
    dialogs.path = tmp_path / "mine.toml"
    dialogs.path.write_text(
        f'title = "Mine"\nstart.data = "mine.csv"\n\n[[step]]\ntext = "<b>Forecast</b>"\ndone = {done}\n'
    )
    user.trigger("open_lesson")
    user.wait()
    assert words in user.window.bar.message.text()
    assert user.window.lesson.text.text() == ("" if words else "<b>Forecast</b>")
