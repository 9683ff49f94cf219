"""The figures of a forecast over time, rounded for a sentence."""

from engine.analysis.analysis import Analysis
from engine.data.column import Column
from engine.data.units import unit_of
from engine.output.explanation import difference_in, with_unit
from engine.text.format import figure, significant


def value_of(analysis: Analysis, value: float) -> str:
    """A value of the target, in its unit."""
    return amount_of(analysis.target, value)


def amount_of(column: Column, value: float) -> str:
    unit, value = unit_of(column), significant(value, 4)
    return f"{figure(100 * value, 12)}%" if unit == "%" else with_unit(value, unit)


def miss_of(analysis: Analysis, size: float, digits: int = 3) -> str:
    """A difference between two values of the target, without its sign."""
    unit = unit_of(analysis.target)
    return difference_in(abs(significant(size, digits)) * (100 if unit == "%" else 1), unit)


def percent(share: float) -> str:
    """To two digits, without its sign."""
    return figure(significant(abs(100 * share), 2), 12) + "%"


def signed_percent(share: float) -> str:
    return ("−" if share < 0 else "+") + percent(share)


def change_of(analysis: Analysis, change: float, signed: bool = True) -> str:
    """A share where the logarithm is fitted, and else a difference."""
    size = percent(change) if analysis.spec.log_target else miss_of(analysis, change, 2)
    return ("−" if change < 0 else "+") * signed + size
