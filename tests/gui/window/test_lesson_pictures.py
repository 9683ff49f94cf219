"""The pictures to hand in show what the student saw."""

import pytest
from PySide6.QtGui import QImage

from engine.lessons.lesson import built_in_lessons


def assert_shows_the_window_at_rest(user, place):
    user.wait()
    lesson = user.window.lesson
    assert QImage.fromData(lesson.attempt.pictures[place].png) == lesson.controls.picture()


@pytest.fixture
def student(start):
    def begin(number):
        user = start()
        user.window.open_lesson(built_in_lessons()[number - 1])
        user.wait()
        return user

    return begin


def test_a_plane_set_by_hand_is_pictured_after_the_edit(student):
    user = student(1)
    user.type_into_cell(1, 1, "1", user.window.model.coefficients)
    assert_shows_the_window_at_rest(user, 0)


def test_a_race_is_pictured_at_its_end_and_gives_the_plot_its_room(student):
    user = student(3)
    for caption in (*["Skip"] * 6, "Show Me"):
        user.press_button(caption)
    user.wait()
    plot = user.window.cost.canvas
    before = plot.height()
    user.window.playback.set_speed(1)
    user.press_button("Ladder")
    user.qtbot.waitUntil(lambda: user.window.lesson.is_finished)
    user.window.playback.set_speed(float("inf"))
    assert_shows_the_window_at_rest(user, 6)
    assert plot.height() > before + 50
    user.press_button("End Race")
    user.qtbot.waitUntil(lambda: plot.height() == before)
