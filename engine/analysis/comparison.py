"""Several models side by side, on the same rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from math import isclose, isnan, nan

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.data.table import Table
from engine.model.cross_validation import FOLDS, Folds, TimeOrder, leave_one_out_rmse
from engine.model.design import build_design
from engine.model.families import family_of
from engine.model.families.gaussian import Gaussian
from engine.model.families.generalised import GeneralisedFit
from engine.model.inference import infer
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.layout import inputs_for
from engine.model.terms.number import Number
from engine.problems import Refusal
from engine.progress import standing_at
from engine.text.translation import _

LEAVE_ONE_OUT = 0
_MOST_REFITS = 200


@dataclass(frozen=True)
class Entry:
    name: str
    spec: ModelSpec
    rmse: float = nan
    adjusted_r_squared: float = nan
    aic: float = nan
    validated_rmse: float = nan
    remark: str = ""
    """Why the figures are missing, or not comparable with the reference's."""
    log_loss: float = nan
    validated_log_loss: float = nan
    """Only where every model that is compared is of yes or no."""

    @property
    def errors(self) -> tuple[float, float]:
        """By which it is judged: on the fitted rows, and on held-out ones."""
        return (self.log_loss, self.validated_log_loss) if self.log_loss >= 0 else (self.rmse, self.validated_rmse)


@dataclass(frozen=True)
class Comparison:
    entries: list[Entry]
    rows: int
    """How many rows all the comparable models can use."""
    folds: int
    ordered_by: str | None = None
    """The date in whose order every model was validated; None for random folds and leave-one-out."""
    reference: int = 0
    """The entry that the others are set against."""

    @property
    def measure(self) -> str:
        return measure_of(self.entries)

    @property
    def best(self) -> Entry | None:
        rivals = [entry for entry in self.entries if not entry.remark and entry.errors[1] >= 0]
        judged = len(rivals) > 1 and any(entry is self.entries[self.reference] for entry in rivals)
        return min(rivals, key=lambda entry: entry.errors[1]) if judged else None

    def is_best(self, entry: Entry) -> bool:
        """Models that differ only in how they are written, or in their standard errors, tie."""
        best = self.best
        return best is not None and not entry.remark and isclose(entry.errors[1], best.errors[1], rel_tol=1e-9)


def measure_of(entries: Sequence[Entry]) -> str:
    """The name of their `errors`."""
    return _("log-loss") if any(entry.log_loss >= 0 for entry in entries) else "RMSE"


def compare(table: Table, models: Sequence[tuple[str, ModelSpec]], folds: int = FOLDS) -> Comparison:
    first = models[0][1]
    comparable = [(spec.target, spec.weights) == (first.target, first.weights) for _name, spec in models]
    # Rows to forecast play no part, and must not lengthen the table.
    asked, models = models, [(name, replace(spec, periods=None)) for name, spec in models]
    shared, designs, dated = table.active.copy(), [], []
    for _name, spec in compress(models, comparable):
        with suppress(Refusal):  # Its entry says why.
            designs.append(build_design(table, spec) if spec.time is None else analyse(table, spec).design)
            if spec.time is not None:
                dated.append(TimeOrder(table.column(spec.time).name, table.column(spec.time).values))
            shared &= designs[-1].used
    timelines = (TimeOrder.of(replace(design, used=shared)) for design in designs if shared.any())
    time_order = dated[0] if dated and shared.any() else next(filter(None, timelines), None)
    if time_order:
        folds = len(time_order.periods(np.flatnonzero(shared), folds or _MOST_REFITS)) - 1
    by_log_loss = all(spec.family == "logistic" for _name, spec in compress(models, comparable))
    same_rows, entries = replace(table, excluded=~shared, filter=""), []
    with standing_at(0):
        ready = _higher_degrees(same_rows, [spec for _name, spec in models], folds, time_order)
    for index, ((name, spec), counts) in enumerate(zip(models, comparable, strict=True)):
        with standing_at(index / len(models)):
            try:
                analysis = ready.get(spec) or analyse(same_rows if counts else table, spec)
                entry = _entry(name, analysis, folds, time_order, by_log_loss)
            except Refusal as refusal:
                entry = Entry(name, spec, remark=str(refusal))
        entries.append(replace(_comparable_with(first, entry, counts), spec=asked[index][1]))
    return Comparison(
        entries, int(shared.sum()), folds and min(folds, int(shared.sum())), time_order.name if time_order else None
    )


def _higher_degrees(
    table: Table, specs: list[ModelSpec], folds: int, time_order: TimeOrder | None
) -> dict[ModelSpec, Analysis]:
    """If the models are one least-squares model at rising degrees, those after the first, from one pass."""
    last, higher = specs[-1], specs[1:]
    family = family_of(last)
    if (
        not (isinstance(family, Gaussian) and higher and folds and last.intercept)
        or (last.penalty, last.time) != ("none", None)
        or any(spec != last.with_degree(degree) for degree, spec in enumerate(specs, 1))
        # Centring would change a product of powers.
        or any(factor.degree > 1 for product in last.products for factor in product.factors)
    ):
        return {}
    with suppress(Refusal):  # Each entry then says why.
        designs = [build_design(table, spec, [*map(_centred, inputs_for(table, spec))]) for spec in higher]
        if all(set(design.encoding.keys) <= set(designs[-1].encoding.keys) for design in designs):
            fits = zip(
                higher, designs, family.nested_fits(designs, Folds.of(designs[0], time_order, folds)), strict=True
            )
            return {spec: Analysis(table, spec, design, fit) for spec, design, fit in fits if fit}
    return {}


def _centred(basis: Basis) -> Basis:
    return replace(basis, centred=True) if isinstance(basis, Number) else basis


def _entry(name: str, analysis: Analysis, folds: int, time_order: TimeOrder | None, by_log_loss: bool) -> Entry:
    spec, fit = analysis.spec, analysis.fit
    # The kind of standard error plays no part in the AIC, and most kinds take a pass over the rows.
    aic = infer(analysis.table, analysis.design, fit, spec.with_errors("classic")).aic
    if spec.log_target:  # The density of y is that of log y over y, so this is the AIC of the target itself.
        aic += 2 * float(analysis.design.target[analysis.design.rows].sum())
    rmse, log_loss = _validated(analysis, folds, time_order)
    is_plain = spec.family == "linear" and spec.time is None
    entry = Entry(name, spec, analysis.typical_error, fit.adjusted_r_squared if is_plain else nan, aic, rmse)
    if by_log_loss:
        fitted = analysis.deviances.fitted / (2 * fit.moments.weight) if spec.family == "logistic" else nan
        entry = replace(entry, log_loss=fitted, validated_log_loss=log_loss if fitted >= 0 else nan)
    if isnan(rmse):
        remark = _("It cannot be validated this way: that needs 3 rows, or else a refit for each of too many.")
        return replace(entry, remark=remark)
    return entry


def _comparable_with(first: ModelSpec, entry: Entry, comparable: bool) -> Entry:
    """Without the figures that cannot be compared with the first model's, of another family or scale."""
    if not comparable:
        other = _("Not comparable: it has another target or other weights.")
        return replace(entry, remark=other) if entry.rmse >= 0 else entry
    if entry.spec.family != first.family:
        return replace(entry, adjusted_r_squared=nan, aic=nan)
    return entry if entry.spec.log_target == first.log_target else replace(entry, adjusted_r_squared=nan)


def _validated(analysis: Analysis, folds: int, time_order: TimeOrder | None) -> tuple[float, float]:
    """On held-out rows: the RMSE in the target's own units and, for yes or no, the log-loss."""
    fit, design = analysis.fit, analysis.design
    if fit.count < 3 or (time_order and np.isnan(time_order.dates[design.rows]).any()):
        return nan, nan
    if analysis.series:
        by_date = time_order and time_order.name == analysis.series.time.name
        return analysis.series.validated_rmse(Folds.of(design, time_order, folds)) if by_date else nan, nan
    if folds == LEAVE_ONE_OUT:
        if analysis.spec.family == "linear" and fit.penalty == "none":
            influence = analysis.diagnostics.influence
            if influence.leverages.max() < 1:
                return leave_one_out_rmse(
                    design, influence.residuals, influence.leverages, analysis.spec.log_target
                ), nan
        if fit.count > _MOST_REFITS:
            return nan, nan
    held_out = Folds.of(design, time_order, folds or fit.count)
    if isinstance(fit, GeneralisedFit):
        deviance, rmse = fit.validated(design, held_out)
        return rmse, deviance / 2
    return fit.validated_rmse(design, held_out), nan
