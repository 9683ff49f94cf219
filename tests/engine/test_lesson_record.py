"""What is shown back to a learner."""

from datetime import UTC, datetime

from engine.lessons.attempt import Attempt, decode_attempts, encode_attempts, hand_in_name, hand_in_page, start_lesson
from engine.lessons.lesson import built_in_lessons, read_lesson
from engine.output.report.blocks import Picture
from resources import FOLDER


def test_a_guess_comes_back_beside_the_next_answer():
    attempt, _project = start_lesson(FOLDER / "lessons" / "1_by_hand.toml")
    for attempt.place, given in ((2, 30), (4, 18.35)):
        assert attempt.answer(given, {"exact_rmse": 18.35})
    shown = {place: lines for place in range(len(attempt.lesson.step)) if (lines := attempt.guesses_shown_after(place))}
    assert shown == {4: ["Your guess: 30", "The answer: 18.35"]}


def test_the_page_to_hand_in_names_figures_in_words():
    attempt, _project = start_lesson(FOLDER / "lessons" / "1_by_hand.toml")
    attempt.solved[0] = {"alpha": 0.5}
    assert "learning rate = 0.5" in hand_in_page([attempt], "", "", datetime.now(UTC))


def test_the_page_to_hand_in_tells_tries_and_guesses_apart():
    attempt, _project = start_lesson(FOLDER / "lessons" / "1_by_hand.toml")
    for attempt.place, given in ((2, 30), (4, 168.35), (4, 18.35)):
        attempt.answer(given, {"exact_rmse": 18.35})
    page = hand_in_page([attempt], "", "", datetime.now(UTC))
    for words in ("Step 1: not solved", "Guess: 30", "Step 5: right at try 2", "✗ Wrong: 168.35", "✓ Right: 18.35"):
        assert words in page


def test_the_file_to_hand_in_is_named_for_the_student():
    assert hand_in_name("../山田\u3000太郎: 2") == "Lesson_record_山田_太郎_2"
    assert hand_in_name("") == "Lesson_record"


def test_attempts_come_back_whole_from_their_recovery_copy():
    done = {
        "solved": {0: {"rmse": float("inf")}},
        "answers": {2: [0.1, 3]},
        "pictures": {0: Picture(b"\xff", 2, 1, "")},
    }
    attempts = [Attempt(path, read_lesson(path), 3, **done) for path in built_in_lessons()]
    copy = encode_attempts(attempts, True)
    assert decode_attempts(copy) == (attempts, True)
    assert decode_attempts(copy[:-9]) == ([], False)
