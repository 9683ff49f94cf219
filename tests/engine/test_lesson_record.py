"""What is shown back to a learner."""

from datetime import UTC, datetime

from engine.lessons.attempt import Attempt, hand_in_page
from resources import FOLDER


def test_a_guess_comes_back_beside_the_next_answer():
    attempt = Attempt.of(FOLDER / "lessons" / "1_by_hand.toml")
    for attempt.place, given in ((2, 30), (4, 18.35)):
        assert attempt.answer(given, {"exact_rmse": 18.35})
    shown = {place: lines for place in range(len(attempt.lesson.step)) if (lines := attempt.guesses_shown_after(place))}
    assert shown == {4: ["Your guess: 30", "The answer: 18.35"]}


def test_the_page_to_hand_in_names_figures_in_words():
    attempt = Attempt.of(FOLDER / "lessons" / "1_by_hand.toml")
    attempt.solved[0] = {"alpha": 0.5}
    assert "learning rate = 0.5" in hand_in_page([attempt], "", "", datetime.now(UTC))
