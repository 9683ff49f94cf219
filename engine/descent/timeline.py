"""The runs on show and what led to them: rewinding, branching, racing, and the speed of playing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf

from engine.arrays import Floats
from engine.descent.history import RunHistory
from engine.descent.objective import Objective
from engine.descent.races import RACE_STEPS, Entrants
from engine.descent.run import Run
from engine.descent.settings import DescentSettings, Scaling
from engine.descent.trace import Steps
from engine.model.fit import Fit
from engine.problems import Problem, Refusal
from engine.text.translation import _

FULL_SPEED = inf
_MOST_OLD_HISTORIES = 3


def steps_per_second(speed: float | None, step: int) -> float:
    """The chosen speed or, by default, the first dozen steps one by one and then about threefold each second."""
    return speed or max(4.0, 1.15 * (step - 8))


@dataclass(frozen=True, eq=False)
class Start:
    """Where the next runs begin."""

    coefficients: Floats | None = None
    """In the user's units; None for θ = 0."""
    label: str = ""
    parent: RunHistory | None = None
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Timeline:
    """A change returns a new timeline. One that calls for new runs has no histories until it is `begun`.

    Histories are too large to copy at every step, so the new timeline takes them over, and extends or cuts them in
    place. Whatever outlasts a change, or goes to another thread, must be a `copy`.
    """

    histories: tuple[RunHistory, ...] = ()
    """One, or one for each entrant of a race."""
    settings: DescentSettings = field(default_factory=DescentSettings)
    """Those of a run outside a race."""
    entrants: Entrants = field(default_factory=list)
    colours: tuple[int, ...] = (0,)
    """The place of each history's colour in the series. An entrant keeps its own while others come and go."""
    focus: int = 0
    """The index of the history that the equation and the plane follow."""
    cursor: int | None = None
    """The step that was rewound to."""
    earlier: tuple[RunHistory, ...] = ()
    """What led here, before the data or a setting changed."""
    branches: tuple[RunHistory, ...] = ()
    """Histories that were left by rewinding and changing a setting."""
    start: Start = Start()
    refusal: Problem | None = None
    """Why the runs could not begin."""

    @property
    def history(self) -> RunHistory | None:
        return self.histories[self.focus] if self.histories else None

    def shown(self, history: RunHistory) -> Run:
        return history.run if self.cursor is None else history.owner(self.cursor).at(self.cursor)

    @property
    def run(self) -> Run | None:
        return self.shown(self.history) if self.history else None

    @property
    def fit(self) -> Fit | None:
        """The model on show."""
        return run.fit if (run := self.run) else None

    @property
    def models(self) -> list[Floats]:
        """The coefficients of each run on show or, while a large run is being begun, those that it will start from."""
        waiting = [] if self.start.coefficients is None or self.refusal else [self.start.coefficients]
        return [self.shown(history).fit.coefficients for history in self.histories] or waiting

    @property
    def ended(self) -> bool:
        return all(history.run.status for history in self.histories)

    @property
    def last_step(self) -> int:
        return max((history.last_step for history in self.histories), default=0)

    @property
    def step(self) -> int:
        return self.last_step if self.cursor is None else self.cursor

    @property
    def planned(self) -> Entrants:
        """The label and settings of each run that `begun` makes."""
        racing = [(name, replace(settings, steps=min(settings.steps, RACE_STEPS))) for name, settings in self.entrants]
        return racing or [(self.start.label, self.settings)]

    def begun(self, objective: Callable[[Scaling], Objective]) -> Timeline:
        start = self.start
        try:
            runs = [(Run.begin(objective(each.scaling), each, start.coefficients), name) for name, each in self.planned]
        except Refusal as refusal:
            return replace(self, refusal=refusal.problem)
        histories = tuple(RunHistory(run, name, start.parent, start.offset) for run, name in runs)
        return replace(self, histories=histories, start=Start())

    def from_zero(self) -> Timeline:
        return Timeline(settings=self.settings, entrants=self.entrants, colours=self.colours)

    def from_coefficients(self, coefficients: Floats, cause: str) -> Timeline:
        """The run so far, up to the step on show, becomes one of the `earlier` ones."""
        earlier = self.earlier
        if self.step and (history := self.cut_at_cursor().history):
            history.parent = None
            earlier = (*earlier, history)[-_MOST_OLD_HISTORIES:]
        return Timeline(settings=self.settings, earlier=earlier, start=Start(coefficients, cause))

    def racing(self, entrants: Entrants) -> Timeline:
        """These settings in lockstep from θ = 0. With none, back to the single run."""
        kept = [self.colours[self.entrants.index(each)] if each in self.entrants else None for each in entrants]
        free = (place for place in count() if place not in kept)
        colours = tuple(next(free) if place is None else place for place in kept)
        return Timeline(settings=self.settings, entrants=entrants, colours=colours or (0,))

    def with_settings(self, settings: DescentSettings) -> Timeline:
        """New settings branch from a rewound step, and take over a run that is under way; else they start afresh.

        A step limit of the user's own asks for that many steps from θ = 0, so such a run is never taken over.
        """
        if not (history := self.history):
            return Timeline(settings=settings)
        run, branches = self.shown(history), self.branches
        if self.cursor is not None:
            parent, branches = history.owner(self.cursor), (*branches, history)[-_MOST_OLD_HISTORIES:]
            if parent.parent not in branches:
                parent.parent = None
            label = "" if self.entrants else history.label
            start = Start(run.fit.coefficients, label, parent, parent.offset + run.step)
        elif history.parent:  # A branch starts again from its fork, so that several settings can be changed there.
            start = Start(history.at(history.offset).fit.coefficients, history.label, history.parent, history.offset)
        elif not (self.entrants or run.status) and settings.steps == DescentSettings.steps:
            return replace(self, settings=settings).from_coefficients(run.fit.coefficients, _("setting changed"))
        else:
            return Timeline(settings=settings)
        return Timeline(settings=settings, earlier=self.earlier, branches=branches, start=start)

    def tried_with(self, settings: DescentSettings) -> Timeline:
        """The same run over again with other settings: from its fork, from a start set by hand, or else from θ = 0."""
        history = self.history
        if history and (self.cursor is not None or history.parent):
            return self.with_settings(settings)
        start = Start(history.at(0).fit.coefficients, history.label) if history else self.start
        by_hand = start.label == _("set by hand")
        return (
            Timeline(settings=settings, earlier=self.earlier, start=start) if by_hand else Timeline(settings=settings)
        )

    def without_entrant(self, index: int) -> Timeline:
        """The others keep the steps that they have taken."""
        if len(self.histories) < 2:
            return self.racing([])
        histories = self.histories[:index] + self.histories[index + 1 :]
        entrants = self.entrants[:index] + self.entrants[index + 1 :]
        rest = replace(self, histories=histories, entrants=entrants, focus=min(index, len(histories) - 1))
        return replace(rest, colours=self.colours[:index] + self.colours[index + 1 :]).rewound(self.step)

    def rewound(self, step: int) -> Timeline:
        """Show an earlier step. Nothing is forgotten until `cut_at_cursor`."""
        return replace(self, cursor=max(step, 0) if step < self.last_step else None)

    def cut_at_cursor(self) -> Timeline:
        """Forget the steps after the one on show, so that descent can go on from it."""
        if self.cursor is None:
            return self
        histories = tuple(history.owner(self.cursor) for history in self.histories)
        for history in histories:
            history.cut_at(self.cursor)
        branches = tuple(branch for branch in self.branches if branch not in histories)
        return replace(self, histories=histories, branches=branches, cursor=None)

    def record(self, blocks: Sequence[tuple[Run, Steps | None]]) -> None:
        """Extend each history by its new steps, if it has any."""
        for history, (run, steps) in zip(self.histories, blocks, strict=True):
            if steps is not None:
                history.record(run, steps)

    def copy(self, until: int | None = None) -> Timeline:
        """The present runs alone, whole or up to a step. Later changes to this timeline leave it as it is."""
        histories = tuple(history.copy() for history in self.histories)
        if until is not None:
            for history in histories:
                history.cut_at(until)
        return Timeline(histories, self.settings, self.entrants if len(histories) > 1 else [], self.colours, self.focus)
