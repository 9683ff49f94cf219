"""A run together with its history, which can be rewound to any kept step."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from engine.descent.objective import Objective
from engine.descent.run import Run
from engine.descent.trace import Steps, Trace


@dataclass(eq=False)
class RunHistory:
    run: Run
    """As far as it has got."""
    label: str = ""
    """Its name in a race, or what changed at its start."""
    parent: RunHistory | None = None
    """The history that this one branched from."""
    offset: int = 0
    """The parent's step at which it did."""
    trace: Trace = field(init=False)

    def __post_init__(self) -> None:
        self.trace = Trace(self.run.here())

    @property
    def last_step(self) -> int:
        return self.offset + self.run.step

    def record(self, run: Run, steps: Steps) -> None:
        self.run = run
        self.trace.extend(steps)

    def copy(self) -> RunHistory:
        """A copy for another thread to read while descent goes on."""
        copy = replace(self)
        copy.trace = Trace(self.trace.steps)
        return copy

    def owner(self, step: int) -> RunHistory:
        """This history or, for a step from before it branched, an ancestor."""
        return self.parent.owner(step) if self.parent and step < self.offset else self

    def at(self, step: int) -> Run:
        """The run as it stood at the last kept step up to this one."""
        if step >= self.last_step:
            return self.run
        steps = self.trace.steps
        index = max(0, int(np.searchsorted(steps.numbers, step - self.offset, "right")) - 1)
        return Run(self.run.setup, steps.states[index].copy(), float(steps.gaps[index]), int(steps.numbers[index]))

    def move_to(self, objective: Objective) -> None:
        """Switch to another objective that has the same cost function."""
        self.run = replace(self.run, setup=replace(self.run.setup, objective=objective))

    def cut_at(self, step: int) -> None:
        self.run = self.at(step)
        self.trace.cut_after(self.run.step)
