"""What a lesson's step can notice or ask for."""

from __future__ import annotations

from collections.abc import Collection
from math import inf
from typing import Any, Literal, get_args

from engine.analysis.analysis import Analysis
from engine.analysis.sampling.samples import NewSamples, Samples
from engine.descent.objectives import has_quick_steps
from engine.descent.run import Run
from engine.project.project import Project
from engine.text.translation import N_

Switch = Literal["cost_plot", "hide_answer", "draw"]
"""What a lesson can turn on and off in the window."""

NUMBERS = {
    "degree": N_("degree"),
    "excluded": N_("excluded rows"),
    "exact_rmse": N_("RMSE of the exact fit"),
    "forecasts": N_("number of forecasts"),
    "rows": N_("rows fitted"),
    "slope": N_("first slope"),
    "threshold": N_("threshold"),
    "leverage": N_("largest leverage"),
    "last_forecast": N_("last forecast"),
    "held_out": N_("held-out rows"),
    "held_out_rmse": N_("held-out RMSE"),
    "samples": N_("samples"),
    "misses": N_("intervals that miss"),
    "alpha": N_("learning rate"),
    "step": N_("number of steps"),
    "rmse": N_("RMSE of the model on show"),
}
"""With what the page to hand in calls them."""
FACTS = {
    *NUMBERS,
    *get_args(Switch),
    *("features", "penalty", "over_time", "edited", "page"),
    *("method", "scaling", "status", "by_hand", "rewound", "racing"),
}


def model_facts(project: Project, analysis: Analysis, run: Run | None, wanted: Collection[str]) -> dict[str, Any]:
    """Of the model and the descent. The costly ones come only if `wanted`, and the window adds its own."""
    spec, coefficients = analysis.spec, analysis.fit.estimates
    facts: dict[str, Any] = {
        "features": sorted(source.name for source in analysis.design.encoding.inputs),
        "degree": max((feature.degree for feature in spec.features), default=0),
        "penalty": spec.penalty,
        "over_time": spec.time is not None,
        "rows": len(analysis.design.rows),
        "excluded": int(analysis.table.excluded.sum()),
        "held_out": int(analysis.table.held_out.sum()),
        "exact_rmse": analysis.fit.rmse,
        "forecasts": len(analysis.forecasts.rows),
        "threshold": project.threshold,
    }
    if len(coefficients) > spec.intercept:
        facts["slope"] = float(coefficients[int(spec.intercept)])
    if len(analysis.forecasts.rows):
        facts["last_forecast"] = float(analysis.forecasts.values[-1])
    if "held_out_rmse" in wanted and analysis.held_out and len(analysis.held_out.rows):
        facts["held_out_rmse"] = analysis.held_out.errors.rmse
    if "leverage" in wanted and spec.penalty == "none":
        facts["leverage"] = float(analysis.diagnostics.influence.leverages.max())
    if run:
        settings = run.setup.settings
        facts |= {"method": settings.method, "scaling": settings.scaling, "alpha": run.setup.alpha}
        facts |= {"status": run.status or "going", "step": run.step}
        facts["rmse"] = run.fit.rmse if has_quick_steps(analysis.fit) else inf
        facts["by_hand"] = bool(run.setup.start.any()) and not run.step
    return facts


def sample_facts(samples: Samples | None) -> dict[str, Any]:
    facts = {"samples": len(samples.estimates) if samples else 0}
    if isinstance(samples, NewSamples):
        slope = min(int(samples.spec.intercept), len(samples.truth) - 1)
        facts["misses"] = int(samples.missed[:, slope].sum())
    return facts
