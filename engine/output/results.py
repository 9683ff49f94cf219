"""A fitted model and what was asked about it: what every section of the results is made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison
from engine.arrays import Floats
from engine.descent.run import Run
from engine.model.fit import Fit
from engine.problems import Problem


@dataclass(frozen=True)
class Results:
    analysis: Analysis
    run: Run | None = None
    """The ended descent whose estimates are given; None for the exact answer."""
    reading_problems: Sequence[Problem] = ()
    comparison: Comparison | None = None
    with_diagnostics: bool = False
    with_path: bool = False
    layout: Literal["wide", "narrow", "paged"] = "wide"
    """The room for tables: a terminal or notebook, a side panel, or printed pages. The JSON does not depend on it."""

    @property
    def fit(self) -> Fit:
        return self.run.fit if self.run else self.analysis.fit

    @property
    def at_optimum(self) -> bool:
        """Short of it there is no inference."""
        return self.run is None or self.run.status == "converged"

    @property
    def most_forecasts(self) -> int | None:
        return {"wide": None, "narrow": 1000, "paged": 500}[self.layout]

    @cached_property
    def predictions(self) -> Floats:
        forecasts = self.analysis.forecasts
        if self.run is None:
            return forecasts.values
        undefined = forecasts.unseen | (self.run.status == "diverged")
        return np.where(undefined, nan, self.fit.predict_rows(self.analysis.design, forecasts.rows))
