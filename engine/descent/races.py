"""Settings worth racing against each other."""

from dataclasses import replace
from math import floor, log10
from typing import get_args

from engine.descent.methods import METHODS, usable_methods
from engine.descent.settings import SCALING_NAMES, DescentSettings, Scaling
from engine.descent.setup import RunSetup
from engine.text.format import figure
from engine.text.translation import _

Entrants = list[tuple[str, DescentSettings]]

MOST_ENTRANTS = len(METHODS)
RACE_STEPS = 20_000
"""A race ends here at the latest: by then the order is plain."""
_FIRST_STEPS = 50


def ladder(setup: RunSetup) -> Entrants:
    """Six rates about threefold apart, of which the last is just too high."""
    settings = setup.settings if setup.method.default_alpha else replace(setup.settings, method="batch")
    usual = RunSetup(setup.objective, replace(settings, alpha=None), setup.start)
    limit = usual.alpha_limit if usual.method.stable_under else 10 * usual.alpha
    power = floor(log10(limit))
    rates = [float(f"{digit}e{exponent}") for exponent in range(power - 3, power + 2) for digit in (1, 3)]
    top = next(index for index, rate in enumerate(rates) if rate > limit * 1.001)
    return [(f"α = {figure(rate, 2)}", replace(settings, alpha=rate)) for rate in rates[top - 5 : top + 1]]


def first_steps(entrants: Entrants) -> Entrants:
    """Those with no step limit of the user's own stop after 50 steps, which is enough to choose a rate by."""
    return [
        (name, replace(settings, steps=_FIRST_STEPS) if settings.steps == DescentSettings.steps else settings)
        for name, settings in entrants
    ]


def scalings(setup: RunSetup) -> Entrants:
    return [(_(SCALING_NAMES[name]), replace(setup.settings, scaling=name, alpha=None)) for name in get_args(Scaling)]


def optimisers(setup: RunSetup) -> Entrants:
    usable = usable_methods(setup.objective)
    plain = replace(setup.settings, alpha=None, momentum=None, rate="auto")
    return [(_(method.label), replace(plain, method=name)) for name, method in usable.items()]


def entrant_name(setup: RunSetup) -> str:
    parts = [_(setup.method.label), _(SCALING_NAMES[setup.settings.scaling])]
    if setup.method.default_alpha:
        parts.append(f"α = {figure(setup.alpha, 3)}")
    if setup.method.default_beta and setup.settings.momentum is not None:
        parts.append(f"β = {figure(setup.beta, 3)}")
    return _(", ").join(parts)
