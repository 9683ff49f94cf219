"""A lesson's TOML file: some data, and steps that ask a question or notice when they are done."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Annotated, Any

import msgspec

from engine.analysis.sampling.made_up import made_up_project
from engine.analysis.validation.held_out import rows_to_hold_out
from engine.descent.settings import DescentSettings
from engine.lessons.facts import FACTS, NUMBERS, Switch
from engine.model.editing import requested_model
from engine.model.sampling.generator import Generator
from engine.problems import Refusal, in_use
from engine.project.open import open_file
from engine.project.project import Project
from engine.text.translation import _, language
from resources import FOLDER

BUILT_IN = FOLDER / "lessons"
Words = str | dict[str, str]
"""One text, or one for each language."""

_MOST_BYTES = 1_000_000


class Range(msgspec.Struct, forbid_unknown_fields=True):
    above: float = float("-inf")
    below: float = float("inf")

    def holds(self, value: object) -> bool:
        return isinstance(value, int | float) and self.above < value < self.below


class Step(msgspec.Struct, forbid_unknown_fields=True):
    text: Words
    done: dict[str, bool | float | str | list[str] | Range] = {}
    """All must hold at once. With none, and no question, the learner says when to go on."""
    show: str = ""
    """A page or a control to offer."""
    switch: dict[Switch, bool] = {}
    choices: Annotated[list[Words], msgspec.Meta(max_length=6)] = []
    answer: float | str | Range | None = None
    """A number, its range, or the name of the fact that has it. Choices count from 1; with None, any will do."""
    within: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    hint: Words = ""
    """Said after a wrong answer."""
    after: Words = ""
    """Said once the step is solved."""

    def __post_init__(self) -> None:
        if self.asks and self.done:
            raise ValueError(_("a step has either a question or “done”"))
        if self.choices and self.answer not in (None, *range(1, len(self.choices) + 1)):
            raise ValueError(_("the answer must be the number of a choice, from 1"))
        if unknown := self.facts.difference(NUMBERS if self.asks else FACTS):
            raise ValueError(_("a step cannot notice “{name}”").format(name=min(unknown)))

    @property
    def facts(self) -> set[str]:
        return {self.answer} if isinstance(self.answer, str) else set(self.done)

    @property
    def asks(self) -> bool:
        return bool(self.choices) or self.answer is not None

    @property
    def is_guess(self) -> bool:
        return self.asks and self.answer in (None, Range())

    def spelled(self, given: float) -> str:
        """An answer as the learner chose or typed it."""
        return in_language(self.choices[int(given) - 1]) if self.choices else f"{given:.15g}"

    @property
    def is_task(self) -> bool:
        """As against a step that is only read."""
        return self.asks or bool(self.done)

    def is_done(self, facts: Mapping[str, Any]) -> bool:
        def holds(fact: Any, wanted: object) -> bool:
            if isinstance(wanted, Range):
                return wanted.holds(fact)
            return bool(fact == (sorted(wanted) if isinstance(wanted, list) else wanted))

        return bool(self.done) and all(holds(facts.get(name), wanted) for name, wanted in self.done.items())

    def accepts(self, given: float, facts: Mapping[str, Any]) -> bool:
        if self.answer is None:
            return True
        if isinstance(self.answer, Range):
            return self.answer.holds(given)
        right = facts.get(self.answer, float("nan")) if isinstance(self.answer, str) else self.answer
        # In binary, 0.4 − 0.3 is a little over 0.1.
        return isfinite(right) and abs(given - right) <= self.within * (not self.choices) + 1e-12 * abs(right)


class Start(msgspec.Struct, forbid_unknown_fields=True):
    data: str = ""
    made_up: Generator | None = None
    target: str | None = None
    features: list[str] | None = None
    degree: int | None = None
    hold_out: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    """The share of the rows, drawn alike for everyone."""
    paused: bool = False
    exact: bool = False
    """After each edit the model goes straight to the exact answer."""
    quiet: bool = False
    """The model panel shows no advice and no count of findings."""
    switch: dict[Switch, bool] = {}

    def __post_init__(self) -> None:
        if bool(self.data) == bool(self.made_up):
            raise ValueError(_("a lesson starts from either “data” or “made_up”"))


class Lesson(msgspec.Struct, forbid_unknown_fields=True):
    title: Words
    start: Start
    step: list[Step]
    ending: Words = ""
    next: str = ""
    descent: DescentSettings | None = None

    def switches_at(self, place: int) -> dict[Switch, bool]:
        """A switch stays as the latest step left it."""
        start: dict[Switch, bool] = {"hide_answer": False} if self.start.exact else {}
        return (
            start
            | self.start.switch
            | {name: on for step in self.step[: place + 1] for name, on in step.switch.items()}
        )


def in_language(words: Words) -> str:
    return (words if isinstance(words, str) else words.get(language()) or next(iter(words.values()), "")).strip()


def built_in_lessons() -> list[Path]:
    return sorted(BUILT_IN.glob("*.toml"), key=lambda path: int(path.stem.partition("_")[0]))


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
        if len(text) > _MOST_BYTES:
            raise ValueError(f"> {_MOST_BYTES:,} B")
        lesson = msgspec.toml.decode(text.decode("utf-8-sig"), type=Lesson)
        if Path(lesson.start.data).anchor:  # An anchor could name a network share.
            raise ValueError(_("the data's path must be relative to the lesson"))
        if Path(lesson.next).anchor:
            raise ValueError(_("the next lesson's path must be relative to this one"))
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise in_use(path, error) or _unreadable(path, error) from error
    return lesson


def lesson_project(path: Path, lesson: Lesson) -> Project:
    start = lesson.start
    project = made_up_project(start.made_up) if start.made_up else open_file(path.parent / start.data).project
    try:
        model = requested_model(
            project.table, project.model, target=start.target, features=start.features, degree=start.degree
        )
    except ValueError as error:
        raise _unreadable(path, error) from error
    if start.hold_out:
        table = project.table.holding_out(None)
        project = replace(project, table=table.holding_out(rows_to_hold_out(table, model.target, start.hold_out)))
    return replace(project, model=model, descent=lesson.descent or project.descent)


def _unreadable(path: Path, cause: Exception) -> Refusal:
    return Refusal("bad_lesson", _("The lesson “{name}” cannot be read: {cause}").format(name=path.name, cause=cause))
