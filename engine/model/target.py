"""The target's values as a model is fitted to them."""

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.text.translation import _


def outcomes(target: Column) -> tuple[str, str]:
    """For yes or no: what counts as 0, and what as 1."""
    no, yes = target.levels[1] if target.kind == "text" else ("0", "1")
    return no, yes


def as_zeros_and_ones(target: Column) -> Column:
    if target.kind != "text":
        return target
    codes, names = target.levels
    return Column(target.id, target.name, np.array([*(name == outcomes(target)[1] for name in names), np.nan])[codes])


def fitted_target(target: Column, spec: ModelSpec, used: Flags) -> Floats:
    if not spec.log_target:
        return target.values
    if not (target.values[used] > 0).all():
        message = _("“{name}” has values that are not above 0, which have no logarithm.")
        raise Refusal("no_logarithm", message.format(name=target.name), (target.name,))
    return np.log(np.where(target.values > 0, target.values, np.nan))
