import re
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMenu, QMessageBox

from engine.lessons.attempt import start_lesson
from engine.lessons.lesson import built_in_lessons, read_lesson
from engine.problems import Refusal
from engine.scene.settings import CameraPose
from engine.text.translation import LANGUAGES, _
from gui.widgets.controls import NumberField
from gui.widgets.result_table import ResultTableView
from gui.widgets.throttle import Throttle
from gui.window.lessons.hand_in import HandInDialog
from gui.window.main_window import MainWindow
from resources import FOLDER
from tests.engine.text.test_translation import texts_of
from tests.gui.scene.test_dragging import Hand

BUTTONS = QMessageBox.StandardButton


@pytest.fixture(autouse=True)
def without_pauses(monkeypatch):
    """A player would spend most of its time waiting for views that redraw only a few times a second."""
    begin = Throttle.__init__
    monkeypatch.setattr(Throttle, "__init__", lambda self, draw, _interval, parent: begin(self, draw, 10, parent))


@pytest.fixture
def player(start, monkeypatch):
    """Takes no pictures to hand in."""
    user = start()
    monkeypatch.setattr(user.window.lesson.controls, "picture", QImage)
    return user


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


def say(text):
    return lambda user: user.type_into_field(user.window.lesson.question.number, text)


def pick(number):
    return lambda user: (user.click(user.window.lesson.question.options[number - 1]), user.press_button("Answer"))


def then(*plays):
    return lambda user: [(play(user), user.wait()) for play in plays]


def say_the_steps(user):
    say(re.search(r"[\d,]+", user.window.status.whole)[0])(user)


def say_the_last_forecast(user):
    tables = (view.tables.table for view in user.window.views.findChildren(ResultTableView) if view.isVisible())
    say(str(next(tables).rows[-1][1]))(user)


def scale(user):
    user.choose(user.window.toolbar.scaling, "standard")


def field_named(user, name):
    return next(f for f in user.window.findChildren(NumberField) if f.isVisible() and f.accessibleName() == _(name))


def set_threshold(user):
    user.type_into_field(field_named(user, "Threshold"), "0.8")


def drag(start, end):
    def play(user):
        hand = Hand(user)
        hand.wait()
        hand.pull(hand.spot(*start), hand.spot(*end))
        hand.release()

    return play


def last_point(user):
    return [column.values[-1] for column in user.window.document.table.columns]


def sample_often(user):
    user.trigger("sample_often")


def undo(user):
    user.trigger("undo")


SHOW = press("Show Me")
PLAYS = {
    "1_by_hand": [
        lambda user: set_by_hand(user, "0", "1"),
        lambda user: set_by_hand(user, "0", "1", "0.2"),
        say("50"),
        press("Run"),
        say("18.35"),
    ],
    "2_two_features": [
        lambda user: (tick(user, 1), tick(user, 0)),
        lambda user: tick(user, 0),
        then(SHOW, pick(3)),
    ],
    "3_learning_rate": [
        *(press("Run"), say_the_steps, set_alpha("0.6"), set_alpha("1.9"), set_alpha("2.1"), pick(2)),
        press("Show Me", "Ladder"),
    ],
    "4_scaling": [SHOW, press("Run"), pick(1), scale, say_the_steps],
    "5_overfitting": [
        then(SHOW, lambda user: user.window.model.more.content.degree.setValue(2)),
        pick(1),
        lambda user: set_degree(user, 10),
        say("88"),
        then(SHOW, say("2")),
        use_the_starred_degree,
    ],
    "6_one_bad_point": [
        say("8"),
        press("Show Me", "Exclude row 8"),
        then(SHOW, say("6")),
        then(undo, lambda user: user.type_into_cell(7, 0, "5.8")),
    ],
    "7_leverage": [
        drag((4, 18), (4, 32)),
        pick(2),
        then(undo, drag((13, 36), (13, 22))),
        then(lambda user: Hand(user).click(Hand(user).spot(*last_point(user))), say("0.87")),
        lambda user: drag(last_point(user), (4, 16))(user),
    ],
    "8_what_95_means": [
        then(*[lambda user: user.trigger("sample_again")] * 5),
        sample_often,
        lambda user: say(re.search(r"(?:truth:|個中) (\d+)", user.window.sampler.plots.words.text())[1])(user),
        pick(2),
        then(lambda user: user.type_into_field(field_named(user, "Rows"), "200"), sample_often),
        pick(2),
    ],
    "9_boundary": [pick(2), then(SHOW, pick(2)), then(SHOW, say("13")), set_threshold, then(SHOW, pick(1))],
    "10_forecast": [press("Forecast over time"), pick(3), then(SHOW, say_the_last_forecast), pick(1), pick(1)],
}
FIRST_PLAYS = {
    "2_two_features": [lambda user: (tick(user, 1), tick(user, 0)), lambda user: tick(user, 0), SHOW],
    "3_learning_rate": [press("Run"), set_alpha("0.6"), set_alpha("1.6"), press("Show Me", "Ladder")],
    "6_one_bad_point": [SHOW, press("Exclude row 8"), then(undo, lambda user: user.type_into_cell(7, 0, "5.8"))],
}
"""The others wait on long descents."""


def play_through(user, plays):
    user.wait()
    attempt = user.window.lesson.attempt
    for place, play in enumerate(plays):
        assert attempt.place == place, attempt.path.name
        play(user)
        user.wait()
    assert attempt.step is None and not attempt.unsolved, attempt.path.name


def test_the_lessons_can_be_played_through_one_after_another(player, dialogs):
    window, dialogs.button, asked_after = player.window, BUTTONS.Discard, []
    menu = window.findChild(QMenu, "lessons")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    for path in built_in_lessons():
        play_through(player, PLAYS[path.stem])
        press("Next Lesson" if window.lesson.attempt.lesson.next else "Close")(player)
        asked_after += [path.stem for _question in dialogs.questions]
        dialogs.questions.clear()
    assert asked_after == ["6_one_bad_point", "7_leverage"]  # Only these change cells.
    assert not window.lesson.isVisible() and window.panes.cost_switch.isChecked()


def test_the_lessons_of_the_first_release_can_be_played_through(player, tmp_path):
    shutil.copytree(FOLDER / "samples", tmp_path / "samples")
    shutil.copytree(Path(__file__).with_name("first_lessons"), tmp_path / "lessons")
    assert [len(start_lesson(path)[0].unsolved) for path in sorted(tmp_path.glob("lessons/*"))] == [3, 3, 4, 3, 4, 3]
    for name, plays in FIRST_PLAYS.items():
        player.window.open_lesson(tmp_path / "lessons" / f"{name}.toml")
        play_through(player, plays)


def test_each_lesson_is_in_every_language_and_leads_to_the_next():
    lessons = list(map(read_lesson, built_in_lessons()))
    assert all(set(words) == set(LANGUAGES) for lesson in lessons for words in texts_of(lesson))
    assert [lesson.next for lesson in lessons] == [*(path.name for path in built_in_lessons()[1:]), ""]


def test_a_lesson_never_takes_the_place_of_work(user):
    user.type_into_cell(0, 2, "500")
    user.window.open_lesson(built_in_lessons()[0])
    user.wait()
    (other,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.lesson.isVisible()]
    assert other is not user.window
    assert user.window.document.table.columns[2].values[0] == 500
    assert other.windowTitle().startswith("Lesson: Fit a plane") and other.y() > user.window.y()
    assert other.close()


def test_a_teachers_own_lesson_opens_or_says_what_is_wrong(player, tmp_path, dialogs):
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n2,5\n3,7\n")
    dialogs.path = tmp_path / "mine.toml"
    cases = {"{ forcasts = 1 }": "cannot notice “forcasts”", "{ forecasts = ": "line 6", "{ forecasts = 1 }": ""}
    for done, words in cases.items():
        dialogs.path.write_text(
            f'title = "Mine"\nstart.data = "mine.csv"\n\n[[step]]\ntext = "<b>Forecast</b>"\ndone = {done}\n'
        )
        player.trigger("open_lesson")
        player.wait()
        assert words in player.window.bar.message.text()
        assert player.window.lesson.text.text() == ("" if words else "<b>Forecast</b>")


QUIZ = """
title = "Quiz"
ending = "The end"
next = "quiz.toml"
start.data = "mine.csv"

[[step]]
text = "<b>Slope?</b>"
answer = "slope"
within = 0.1
hint = "Look again."
after = "It is 2.5."

[[step]]
text = "Which?"
choices = ["<i>this</i>", "that"]
answer = 2
"""


@pytest.fixture
def quiz(start, tmp_path):
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n2,5\n3,7\n")
    (tmp_path / "quiz.toml").write_text(QUIZ)
    user = start()
    user.window.open_lesson(tmp_path / "quiz.toml")
    user.wait()
    return user


def test_skipping_is_not_solving(quiz):
    panel = quiz.window.lesson
    quiz.press_button("Skip")
    assert panel.outcome.text() == "You skipped step 1."
    pick(2)(quiz)
    assert panel.attempt.score == "Solved 1 of 2" and panel.text.text().startswith("Step 1 is not solved yet.")
    quiz.press_button("Back")
    for wrong, words in (("two", "Type a number."), ("2 or 3", "Type a number."), ("2.7", "Look again.")):
        say(wrong)(quiz)
        assert panel.attempt.place == 0 and words in panel.hint.text()
    panel.question.number.setText("約２．４点")
    quiz.press_button("Answer")
    assert "It is 2.5." in panel.outcome.text()
    quiz.press_button("Next")
    assert panel.text.text() == "The end"


def test_what_is_handed_in_has_every_answer_of_each_lesson_as_text(quiz, dialogs, tmp_path):
    then(say("9"), say("2.5"), pick(1), pick(2), press("Next Lesson", "Skip", "Skip", "Save to Hand In"))(quiz)
    dialog, dialogs.path = quiz.window.findChild(HandInDialog), tmp_path / "work.html"
    dialog.name.setText("<script>山田</script>")
    dialog.notes.setPlainText("a < b & c")
    dialog.findChild(QDialogButtonBox).accepted.emit()
    quiz.wait()
    page = dialogs.path.read_text(encoding="utf-8")
    assert not re.search("<(script|b|i)>", page) and page.count("<img") == 1
    for words in ("&lt;script&gt;山田", "a &lt; b &amp; c", "Wrong: 9", "Wrong: &lt;i&gt;this", "Right: that"):
        assert words in page
    assert re.findall(r"Solved \d of 2", page) == ["Solved 2 of 2", "Solved 0 of 2"]


def test_the_next_lesson_begins_with_the_usual_view(quiz):
    quiz.trigger("look_top")
    quiz.window.scene.view.settle()
    press("Formula and options", "Skip", "Skip", "Next Lesson")(quiz)
    assert quiz.window.scene.view.pose == CameraPose() and not quiz.window.model.more.view_state()


def test_the_next_lesson_asks_before_it_takes_the_place_of_an_edited_cell(quiz, dialogs, tmp_path):
    quiz.type_into_cell(0, 1, "40")
    press("Skip", "Skip", "Next Lesson")(quiz)
    assert len(dialogs.questions) == 1 and quiz.window.document.table.columns[1].values[0] == 40
    dialogs.button, dialogs.path = BUTTONS.Save, tmp_path / "kept.planefit"
    press("Next Lesson")(quiz)
    assert quiz.window.lesson.attempt.place == 0 and quiz.window.document.table.columns[1].values[0] == 2
    quiz.open(dialogs.path)
    assert quiz.window.document.table.columns[1].values[0] == 40


def test_closing_asks_until_every_answer_is_saved(quiz, dialogs, tmp_path):
    window = quiz.window
    assert window.lesson.may_discard() and not dialogs.questions
    say("9")(quiz)
    assert not window.close() and "answers" in dialogs.questions.pop()

    def close_and_save(path):
        dialogs.button, dialogs.path = BUTTONS.Save, path
        QTimer.singleShot(0, lambda: window.findChild(HandInDialog).findChild(QDialogButtonBox).accepted.emit())
        return window.close()

    assert not close_and_save(tmp_path / "no such folder" / "work.html")
    assert close_and_save(tmp_path / "work.html") and "Wrong: 9" in dialogs.path.read_text(encoding="utf-8")


def recovered(lost, start):
    lost.window.autosave.keep_now()
    lost.window.autosave.findChild(QTimer).stop()  # After a crash it would write no more.
    for suffix in (".planefit", ".lessons"):
        path = lost.window.autosave.path.with_suffix(suffix)
        path.rename(path.with_stem("lost"))
    press("Restore")(user := start())
    return user


def test_a_recovered_lesson_stops_hiding_the_answer_when_it_closes(player, start):
    player.window.open_lesson(built_in_lessons()[0])
    player.wait()
    player.type_into_cell(0, 0, "9")
    window = recovered(player, start).window
    assert window.session.answer_hidden
    window.lesson.end()
    assert not window.session.answer_hidden


def test_answers_are_restored_after_a_crash_until_they_are_handed_in(quiz, start, dialogs, tmp_path):
    say("9")(quiz)
    say("2.5")(quiz)
    (tmp_path / "quiz.toml").unlink()
    user = recovered(quiz, start)
    lesson = user.window.lesson
    assert (lesson.text.text(), lesson.attempt.answers) == ("Which?", {0: [9, 2.5]})
    assert not user.window.document.modified
    dialogs.path = tmp_path / "work.html"
    user.trigger("hand_in")
    user.window.findChild(HandInDialog).findChild(QDialogButtonBox).accepted.emit()
    user.wait()
    assert dialogs.path.read_text("utf-8").count("<img") == 1
    assert [path.suffix for path in (tmp_path / "data" / "recovery").iterdir()] == [".lock"]  # The first window's.


def test_answers_that_move_to_another_window_are_asked_about_there(quiz, dialogs):
    say("9")(quiz)
    quiz.window.set_language("en")
    (other,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()]
    assert other is not quiz.window and not dialogs.questions
    assert not other.close()
    dialogs.button = BUTTONS.Discard
    assert other.close()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('choices = ["a", "b"]\nanswer = 0', "number of a choice"),
        ("answer = 1\ndone = { degree = 2 }", "either a question"),
        ('answer = "status"', "cannot notice “status”"),
        ("switch = { lights = true }", "lights"),
    ],
)
def test_a_step_that_could_never_be_solved_is_refused(tmp_path, step, words):
    (path := tmp_path / "bad.toml").write_text(f'title = ""\nstart.data = "a.csv"\n[[step]]\ntext = ""\n{step}')
    with pytest.raises(Refusal, match=words):
        read_lesson(path)
