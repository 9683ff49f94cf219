"""Changing the generator and sampling again, and the fits of the samples that the project asks for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.analysis.sampling.made_up import is_as_generated, regenerated
from engine.analysis.sampling.samples import Bootstrap, NewSamples, Samples
from engine.model.sampling.generator import MOST_SAMPLES, SEEDS, Generator
from engine.problems import Problem
from engine.project.edits import SetProject
from engine.project.project import Project
from engine.text.translation import _
from engine.worker import JobLane
from gui.state.playback import Playback


class Sampling(QObject):
    changed = Signal()
    """`samples` or `refusal` did, or `answer_hidden`."""

    def __init__(self, playback: Playback, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._playback, self._session, self.document = playback, playback.session, playback.session.document
        self.lane = JobLane(self)
        self.samples: Samples | None = None
        """They may be fewer than the project asks for, until `lane` has caught up."""
        self.refusal: Problem | None = None
        self._subject: object = None
        self._asked: object = None
        self._waiting: Callable[[], None] | None = None
        self._checked: tuple[object, bool] = None, False
        self._regenerated = False
        self._session.analysed.connect(self._follow_fit)
        self._session.hiding_changed.connect(self.changed)
        self.document.replaced.connect(self._forget)
        self.document.changed.connect(self._follow)

    @property
    def count(self) -> int:
        project = self.document.project
        return project.bootstrap or (project.generator.samples if project.generator else 0)

    @property
    def answer_hidden(self) -> bool:
        return self._session.answer_hidden

    @property
    def is_made_up(self) -> bool:
        """Whether the table is just what the generator gives. Once edited, it is the user's own."""
        if (now := (self.document.table, self.document.project.generator)) != self._checked[0]:
            self._checked = now, is_as_generated(*now)
        return self._checked[1]

    def generate(self, generator: Generator, gesture: object = None) -> None:
        """During a fit only the latest call waits, so that a drag cannot keep cancelling the fit."""
        self._waiting = None
        if self._session.lane.busy and gesture is not None:
            self._waiting = partial(self.generate, generator, gesture)
        elif generator != self.document.project.generator or not self.is_made_up:
            self._regenerate(generator, _("Change made-up data"), gesture)

    def draw(self, count: int = 1) -> None:
        """New samples of made-up data, or resamples of any other. Those drawn one after another undo as one step."""
        project = self.document.project
        if not (self.is_made_up and (old := project.generator)):
            self.bootstrap(project.bootstrap + count)
        elif not self._session.lane.busy or count > 1:
            new = replace(old, seed=(old.seed + count) % SEEDS, samples=min(old.samples + count, MOST_SAMPLES))
            self._regenerate(new, _("Sample again"), self)

    def bootstrap(self, count: int) -> None:
        self._apply(replace(self.document.project, bootstrap=min(count, MOST_SAMPLES)), _("Sample again"), self)

    def clear(self) -> None:
        project = self.document.project
        generator = project.generator and replace(project.generator, samples=0)
        self._apply(replace(project, bootstrap=0, generator=generator), _("Clear samples"))

    def _regenerate(self, generator: Generator, label: str, gesture: object) -> None:
        project = regenerated(self.document.project, generator)
        self._checked, self._regenerated = ((project.table, generator), True), True
        self._apply(project, label, gesture)

    def _apply(self, project: Project, label: str, gesture: object = None) -> None:
        if project != self.document.project:
            self.document.apply(SetProject(project), label, gesture)

    def _forget(self) -> None:
        self._waiting, self._regenerated = None, False

    def _follow_fit(self) -> None:
        """Starting descent anew for each table would leave the plane behind the sliders."""
        regenerated, self._regenerated = self._regenerated, False
        if regenerated:
            self._playback.go_to_exact_answer()
        self._follow()
        if self._waiting and self.is_made_up:
            self._waiting()
        self._waiting = None

    def _follow(self) -> None:
        project, snapshot = self.document.project, self._session.snapshot
        generator, spec = project.generator, self.document.spec if self.count else None
        subject: object = None
        work: Callable[[Samples | None], Samples] | None = None
        if project.bootstrap and snapshot.current:
            subject, work = snapshot.current, partial(Bootstrap.of, snapshot.current, project.bootstrap)
        elif project.bootstrap:
            subject = snapshot.refusal
        elif generator and spec:
            held_out = tuple(project.table.held_out.nonzero()[0].tolist())
            subject = replace(generator, seed=0, samples=0), spec, held_out
            work = partial(NewSamples.of, generator, spec, held_out=held_out)
        if subject != self._subject:
            self.lane.cancel()
            self._subject, self._asked = subject, None
            self.samples, self.refusal = None, subject if isinstance(subject, Problem) else None
            self.changed.emit()
        # A held key asks for more while a job runs. That job finishes first, unless fewer are wanted now.
        asked = self.count, generator and generator.seed
        fewer = isinstance(self._asked, tuple) and self.count < self._asked[0]
        if work and asked != self._asked and (fewer or not self.lane.busy):
            self._asked = asked
            self.lane.start(partial(work, self.samples), self._show, partial(self._show, None))

    def _show(self, samples: Samples | None, refusal: Problem | None = None) -> None:
        self.samples, self.refusal = samples, refusal
        self.changed.emit()
        self._follow()
