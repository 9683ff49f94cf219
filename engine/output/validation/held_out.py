"""The errors on held-out rows, beside those on the training rows."""

from collections.abc import Iterator
from typing import Any

from engine.analysis.analysis import Analysis
from engine.analysis.validation.held_out import RowErrors
from engine.output.results import Results
from engine.text.format import percentage, rounded_figure
from engine.text.result_table import Cell, ResultTable
from engine.text.translation import _, ngettext


def held_out_in_brief(analysis: Analysis, threshold: float) -> str:
    """Empty if no row is held out."""
    if not (held_out := analysis.held_out):
        return ""
    if not (count := len(held_out.rows)):
        return _("No held-out row can be predicted")
    if analysis.spec.family == "logistic":
        text = ngettext("{error} of {count:,} held-out row", "{error} of {count:,} held-out rows", count)
        return text.format(error=percentage(held_out.errors.accuracy(threshold)), count=count)
    text = ngettext("{error} on {count:,} held-out row", "{error} on {count:,} held-out rows", count)
    return text.format(error=rounded_figure(held_out.errors.rmse), count=count)


def held_out_meaning() -> str:
    return _("Held-out rows take no part in fitting or choosing the model, so they show how it does on new rows.")


def held_out_parts(results: Results) -> Iterator[ResultTable | str]:
    analysis, (training, held_out) = results.analysis, _figures(results)
    names = {
        "rows": _("rows"),
        "rmse": "RMSE",
        "r_squared": _("{score} of the log").format(score="R²") if analysis.spec.log_target else "R²",
        "log_loss": _("log-loss"),
        "accuracy": _("accuracy"),
        "mean_deviance": _("mean deviance"),
    }
    rows: list[tuple[Cell, ...]] = [(names[key], training[key], held_out[key]) for key in names if key in training]
    yield ResultTable(("", _("training"), _("held out")), rows, _("Training and held-out rows"), unbroken=True)
    yield held_out_meaning()
    yield from unscored_note(analysis)


def unscored_note(analysis: Analysis) -> Iterator[str]:
    if count := _unscored(analysis):
        yield ngettext(
            "{count:,} held-out row is not counted: it lacks a usable value, or no training row has its category.",
            "{count:,} held-out rows are not counted: they lack a usable value, or no training row has their category.",
            count,
        ).format(count=count)


def held_out_record(results: Results) -> dict[str, Any]:
    training, held_out = _figures(results)
    return {"held_out": held_out | {"rows_not_counted": _unscored(results.analysis), "training": training}}


def _unscored(analysis: Analysis) -> int:
    return analysis.held_out.count - len(analysis.held_out.rows) if analysis.held_out else 0


def _figures(results: Results) -> Iterator[dict[str, float]]:
    """Of the training rows, and then of the held-out ones."""
    design, family = results.analysis.design, results.analysis.spec.family
    for rows in (design.rows, design.held_out):
        errors = RowErrors(results.fit, design, rows)
        figures = {"rows": len(rows), "cost": errors.cost}
        if family == "logistic":
            yield figures | {"log_loss": errors.cost, "accuracy": errors.accuracy(results.threshold)}
        elif family == "poisson":
            yield figures | {"rmse": errors.rmse, "mean_deviance": 2 * errors.cost}
        else:
            yield figures | {"rmse": errors.rmse, "r_squared": errors.r_squared}
