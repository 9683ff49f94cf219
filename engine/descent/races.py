"""Settings worth racing against each other."""

from dataclasses import replace
from math import floor, log10
from typing import get_args

from engine.descent.methods import METHODS, able_methods
from engine.descent.settings import SCALING_NAMES, DescentSettings, Scaling
from engine.descent.setup import Course
from engine.text.format import figure
from engine.text.translation import _

Entrants = list[tuple[str, DescentSettings]]

MOST_ENTRANTS = len(METHODS)
RACE_STEPS = 20_000
"""A race ends here at the latest: by then the order is plain."""


def ladder(course: Course) -> Entrants:
    """Six rates about threefold apart, of which the last is just too high."""
    settings = course.settings if course.method.default_alpha else replace(course.settings, method="batch")
    usual = Course(course.objective, replace(settings, alpha=None), course.start)
    limit = usual.alpha_limit if usual.method.stable_under else 10 * usual.alpha
    power = floor(log10(limit))
    rates = [float(f"{digit}e{exponent}") for exponent in range(power - 3, power + 2) for digit in (1, 3)]
    top = next(index for index, rate in enumerate(rates) if rate > limit * 1.001)
    return [(f"α = {figure(rate, 2)}", replace(settings, alpha=rate)) for rate in rates[top - 5 : top + 1]]


def scalings(course: Course) -> Entrants:
    return [(_(SCALING_NAMES[name]), replace(course.settings, scaling=name, alpha=None)) for name in get_args(Scaling)]


def optimisers(course: Course) -> Entrants:
    able = able_methods(course.objective)
    plain = replace(course.settings, alpha=None, momentum=None, rate="auto")
    return [(_(method.label), replace(plain, method=name)) for name, method in able.items()]


def entrant_name(course: Course) -> str:
    parts = [_(course.method.label), _(SCALING_NAMES[course.settings.scaling])]
    return _(", ").join([*parts, f"α = {figure(course.alpha, 3)}"] if course.method.default_alpha else parts)
