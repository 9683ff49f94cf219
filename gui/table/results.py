"""The read-only columns that follow the data's. A new one needs only a line in `RESULTS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.text.translation import N_


@dataclass(frozen=True)
class Result:
    name: str
    meaning: str
    values: Callable[[Analysis], Floats]
    """One for each row of the table, NaN for none. It must be cached by the time the analysis is shown."""
    like_target: bool = True
    """Whether it is a date when the target is."""
    wanted: Callable[[Analysis], bool] = lambda _analysis: True
    as_outcome: bool = False
    """Whether the values are probabilities that are shown as yes or no."""
    of_feature: bool = False
    """Whether the values are of the feature that a calibration solves for."""


def _solved(name: str, meaning: str) -> Result:
    return Result(
        name,
        meaning,
        lambda analysis: analysis.solved[name],
        wanted=lambda analysis: bool(analysis.solved),
        of_feature=True,
    )


def _interval(name: str, meaning: str) -> Result:
    return Result(
        name, meaning, lambda analysis: analysis.intervals[name], wanted=lambda analysis: name in analysis.intervals
    )


RESULTS = (
    Result(
        N_("fitted"),
        N_("What the exact fit gives for each row. Where the target is blank, this is the forecast."),
        lambda analysis: analysis.fitted,
    ),
    Result(N_("residual"), N_("The target minus the fitted value."), lambda analysis: analysis.residuals, False),
    Result(
        N_("predicted"),
        N_("Yes where the probability is at least the threshold, and else no."),
        lambda analysis: analysis.fitted,
        wanted=lambda analysis: analysis.spec.family == "logistic" and len(analysis.forecasts.rows) > 0,
        as_outcome=True,
    ),
    _interval(N_("low"), N_("The lower end of the prediction interval: the range in which this row's value will lie.")),
    _interval(
        N_("high"), N_("The upper end of the prediction interval: the range in which this row's value will lie.")
    ),
    _interval(
        N_("mean low"),
        N_("The lower confidence limit for the mean of many such rows, or their median for a log target."),
    ),
    _interval(
        N_("mean high"),
        N_("The upper confidence limit for the mean of many such rows, or their median for a log target."),
    ),
)
SOLVED = (
    _solved(N_("solved"), N_("The value of the feature that leads to this row's target.")),
    _solved(N_("solved low"), N_("The lower limit of the solved value, from this row's reading alone.")),
    _solved(N_("solved high"), N_("The upper limit of the solved value, from this row's reading alone.")),
)
PROBABILITY = replace(
    RESULTS[0], name=N_("probability"), meaning=N_("The probability of yes that the exact fit gives for each row.")
)
"""Takes the place of “fitted” for yes or no."""


def results_of(analysis: Analysis) -> tuple[Result, ...]:
    """Over time, a forecast's limits stand beside it, and no period has many rows to take the mean of."""
    named = {result.name: result for result in RESULTS}
    results = [named[name] for name in ("fitted", "low", "high", "residual")] if analysis.series else RESULTS
    if analysis.spec.family == "logistic":
        results = [PROBABILITY, *results[1:]]
    results = [*results, *SOLVED] if len(analysis.forecasts.rows) else [*SOLVED, *results]
    return tuple(result for result in results if result.wanted(analysis))
