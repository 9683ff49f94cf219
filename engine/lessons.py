"""Lessons: TOML files that name some data, and steps that notice when they are done. See docs/lessons.md."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

import msgspec

from engine.analysis.analysis import Analysis
from engine.descent.objectives import has_quick_steps
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.editing import requested_model
from engine.problems import Refusal
from engine.project.open import open_file
from engine.project.project import Project
from engine.text.translation import _, language
from resources import FOLDER

BUILT_IN = FOLDER / "lessons"
Words = str | dict[str, str]
"""One text, or one for each language."""

_MOST_BYTES = 1_000_000
_FACTS = {
    *("features", "degree", "penalty", "excluded", "edited", "exact_rmse", "forecasts"),
    *("method", "scaling", "alpha", "status", "step", "rmse", "by_hand", "rewound", "racing", "page"),
}


class Range(msgspec.Struct, forbid_unknown_fields=True):
    above: float = float("-inf")
    below: float = float("inf")


class Step(msgspec.Struct, forbid_unknown_fields=True):
    text: Words
    done: dict[str, bool | float | str | list[str] | Range] = {}
    """All must hold at once. With none, the learner says when to go on."""
    show: str = ""
    """A page to offer."""

    def is_done(self, facts: Mapping[str, Any]) -> bool:
        def holds(fact: Any, wanted: object) -> bool:
            if isinstance(wanted, Range):
                return isinstance(fact, int | float) and wanted.above < fact < wanted.below
            return bool(fact == (sorted(wanted) if isinstance(wanted, list) else wanted))

        return bool(self.done) and all(holds(facts.get(name), wanted) for name, wanted in self.done.items())


class Start(msgspec.Struct, forbid_unknown_fields=True):
    data: str
    target: str | None = None
    features: list[str] | None = None
    degree: int | None = None
    paused: bool = False


class Lesson(msgspec.Struct, forbid_unknown_fields=True):
    title: Words
    start: Start
    step: list[Step]
    ending: Words = ""
    descent: DescentSettings | None = None


def in_language(words: Words) -> str:
    return (words if isinstance(words, str) else words.get(language()) or next(iter(words.values()), "")).strip()


def built_in_lessons() -> list[Path]:
    return sorted(BUILT_IN.glob("*.toml"))


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
        if len(text) > _MOST_BYTES:
            raise ValueError(f"> {_MOST_BYTES:,} B")
        lesson = msgspec.toml.decode(text.decode("utf-8-sig"), type=Lesson)
        if unknown := {name for step in lesson.step for name in step.done} - _FACTS:
            raise ValueError(_("a step cannot notice “{name}”").format(name=min(unknown)))
        if Path(lesson.start.data).anchor:  # An anchor could name a network share.
            raise ValueError(_("the data's path must be relative to the lesson"))
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _unreadable(path, error) from error
    return lesson


def lesson_project(path: Path, lesson: Lesson) -> Project:
    start, project = lesson.start, open_file(path.parent / lesson.start.data).project
    try:
        model = requested_model(
            project.table, project.model, target=start.target, features=start.features, degree=start.degree
        )
    except ValueError as error:
        raise _unreadable(path, error) from error
    return replace(project, model=model, descent=lesson.descent or project.descent)


def _unreadable(path: Path, cause: Exception) -> Refusal:
    return Refusal("bad_lesson", _("The lesson “{name}” cannot be read: {cause}").format(name=path.name, cause=cause))


def model_facts(analysis: Analysis, run: Run | None) -> dict[str, Any]:
    """What a step can ask about the model and the descent. The window adds what only it knows."""
    spec = analysis.spec
    facts: dict[str, Any] = {
        "features": sorted(source.name for source in analysis.design.encoding.inputs),
        "degree": max((feature.degree for feature in spec.features), default=0),
        "penalty": spec.penalty,
        "excluded": int(analysis.table.excluded.sum()),
        "exact_rmse": analysis.fit.rmse,
        "forecasts": len(analysis.forecasts.rows),
    }
    if run:
        settings = run.setup.settings
        facts |= {"method": settings.method, "scaling": settings.scaling, "alpha": run.setup.alpha}
        facts |= {"status": run.status or "going", "step": run.step}
        facts["rmse"] = run.fit.rmse if has_quick_steps(analysis.fit) else inf
        facts["by_hand"] = bool(run.setup.start.any()) and not run.step
    return facts
