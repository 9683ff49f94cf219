"""A student's progress in a lesson, its copy for recovery, and the page that they hand in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from engine.lessons.facts import NUMBERS
from engine.lessons.lesson import Lesson, Step, in_language, lesson_project, read_lesson
from engine.output.report.blocks import Block, Bullets, Picture, Text, as_web_page
from engine.project.project import Project
from engine.text.format import figure
from engine.text.translation import _


@dataclass
class Attempt:
    path: Path
    lesson: Lesson
    place: int = 0
    """The step on show, or their count at the ending."""
    solved: dict[int, dict[str, float]] = field(default_factory=dict)
    """By place, the numbers that the step noticed when it was solved."""
    answers: dict[int, list[float]] = field(default_factory=dict)
    """By place, each that was given, right or wrong."""
    pictures: dict[int, Picture] = field(default_factory=dict)
    saved_progress: int = 0
    """The `progress` when it was last saved to hand in."""

    @property
    def step(self) -> Step | None:
        return self.lesson.step[self.place] if self.place < len(self.lesson.step) else None

    @property
    def is_open(self) -> bool:
        """Whether the step on show waits to be solved."""
        return self.place in self.unsolved

    @property
    def unsolved(self) -> list[int]:
        return [place for place, step in enumerate(self.lesson.step) if step.is_task and place not in self.solved]

    @property
    def progress(self) -> int:
        """Grows with every solved step and every answer."""
        return len(self.solved) + sum(map(len, self.answers.values()))

    @property
    def is_saved(self) -> bool:
        return self.progress == self.saved_progress

    @property
    def score(self) -> str:
        message = _("Solved {solved} of {count}")
        return message.format(solved=len(self.solved), count=len(self.solved) + len(self.unsolved))

    def notice(self, facts: Mapping[str, Any]) -> bool:
        """Whether these facts solve the step on show."""
        if not (self.step and self.is_open and self.step.is_done(facts)):
            return False
        self.solved[self.place] = {name: facts[name] for name in self.step.done if name in NUMBERS}
        return True

    def answer(self, given: float, facts: Mapping[str, Any]) -> bool:
        assert self.step
        self.answers.setdefault(self.place, []).append(given)
        if right := self.step.accepts(given, facts):
            self.solved[self.place] = {}
        return right

    def guesses_shown_after(self, place: int) -> list[str]:
        """A guess comes back beside the answer to the next question or, if there is none, after the last task."""
        steps, lines = self.lesson.step, []
        questions = [at for at, step in enumerate(steps) if step.asks and not step.is_guess]
        last = max((at for at, step in enumerate(steps) if step.is_task), default=0)
        for made, given in sorted(self.answers.items()):
            if steps[made].is_guess and made < place == next((at for at in questions if at > made), last):
                lines.append(_("Your guess: {guess}").format(guess=steps[made].spelled(given[-1])))
        if lines and place in questions and place in self.solved:
            lines.append(_("The answer: {answer}").format(answer=steps[place].spelled(self.answers[place][-1])))
        return lines


def start_lesson(path: Path) -> tuple[Attempt, Project]:
    lesson = read_lesson(path)
    return Attempt(path.absolute(), lesson), lesson_project(path, lesson)


def encode_attempts(attempts: list[Attempt], under_way: bool) -> bytes:
    """`under_way` tells whether the last is on show. The lessons are included, as their files may change or go."""
    return msgspec.msgpack.encode((attempts, under_way), enc_hook=str)


def decode_attempts(content: bytes) -> tuple[list[Attempt], bool]:
    """No attempts, if they cannot be read."""
    try:
        return msgspec.msgpack.decode(content, type=tuple[list[Attempt], bool], dec_hook=lambda _kind, name: Path(name))
    except msgspec.DecodeError:
        return [], False


def hand_in_name(student: str) -> str:
    """The file's, without its suffix. It has nothing that a file system refuses."""
    return "_".join(re.findall(r"\w+", f"{_('Lesson record')} {student[:50]}"))


def hand_in_page(attempts: Sequence[Attempt], name: str, notes: str, when: datetime) -> str:
    title = _("Lesson record")
    blocks: list[Block] = [Text(title, "title"), Text(name), Text(f"{when:%Y-%m-%d %H:%M}", "quiet")]
    blocks += map(Text, notes.splitlines())
    return as_web_page(title, [*blocks, *(block for attempt in attempts for block in _record(attempt))])


def _record(attempt: Attempt) -> Iterator[Block]:
    yield Text(in_language(attempt.lesson.title), "heading")
    yield Text(attempt.score)
    shown = None
    for place, step in enumerate(attempt.lesson.step):
        yield Text(_heading(attempt, place), "subheading")
        yield Text(in_language(step.text))
        lines = [f"{_(NUMBERS[name])} = {figure(value)}" for name, value in attempt.solved.get(place, {}).items()]
        for count, given in enumerate(answers := attempt.answers.get(place, ()), 1):
            right = place in attempt.solved and count == len(answers)
            message = _("✓ Right: {answer}") if right else _("✗ Wrong: {answer}")
            lines.append((_("Guess: {answer}") if step.is_guess else message).format(answer=step.spelled(given)))
        if lines:
            yield Bullets(lines)
        if (picture := attempt.pictures.get(place)) and picture != shown:
            yield (shown := picture)


def _heading(attempt: Attempt, place: int) -> str:
    step, tries = attempt.lesson.step[place], len(attempt.answers.get(place, ()))
    if not step.is_task:
        message = _("Step {number}")
    elif place not in attempt.solved:
        message = _("Step {number}: not solved")
    elif step.is_guess:
        message = _("Step {number}: made a guess")
    elif step.asks:
        message = _("Step {number}: right at try {tries}") if tries > 1 else _("Step {number}: right first time")
    else:
        message = _("Step {number}: done")
    return message.format(number=place + 1, tries=tries)
