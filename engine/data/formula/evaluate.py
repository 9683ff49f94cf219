"""Evaluating a formula, row by row. A blank input or an undefined result gives a blank."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from engine.arrays import Floats
from engine.data.column import UNIX_EPOCH, Column, Kind, Texts, as_texts
from engine.data.formula.syntax import parse, reference, unreadable_formula
from engine.data.parse.cells import parse_cells
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _


@dataclass(frozen=True)
class _Cells:
    """A value for each row, or one for all. A condition is 1, 0, or NaN for unknown."""

    values: Floats
    kind: Kind = "number"
    texts: Texts | None = None


def _calendar(part: Callable[[pl.Series], pl.Series]) -> Callable[[Floats], Floats]:
    def read(days: Floats) -> Floats:
        known = np.where(np.abs(days) < 3e6, np.floor(days) - UNIX_EPOCH, np.nan)
        return part(pl.Series(known, nan_to_null=True).cast(pl.Int32).cast(pl.Date)).cast(pl.Float64).to_numpy()

    return read


def _round(x: Floats, digits: Floats | float = 0.0) -> Floats:
    """Halves go away from zero, as in a spreadsheet, also where floating point stores 1.005 as slightly less."""
    scale = 10.0 ** np.trunc(digits)
    size = np.abs(x) * scale
    return np.where(size < 1e14, np.sign(x) * np.floor(size * (1 + 4e-16) + 0.5), np.rint(x * scale)) / scale


def _average(*xs: Floats) -> Floats:
    """Of those that are not blank, as in a spreadsheet."""
    cells = np.array(np.broadcast_arrays(*xs))
    return np.asarray(np.nansum(cells, axis=0) / (~np.isnan(cells)).sum(axis=0))


_FUNCTIONS: dict[str, tuple[Callable[..., Floats], range]] = {
    **{
        name: (getattr(np, name), range(1, 2))
        for name in ("log", "log10", "log2", "exp", "sqrt", "abs", "floor", "ceil", "sin", "cos", "tan")
    },
    "ln": (np.log, range(1, 2)),
    "round": (_round, range(1, 3)),
    "min": (lambda *xs: reduce(np.minimum, xs), range(2, 1000)),
    "max": (lambda *xs: reduce(np.maximum, xs), range(2, 1000)),
    "average": (_average, range(2, 1000)),
    "mean": (_average, range(2, 1000)),
    "year": (_calendar(lambda dates: dates.dt.year()), range(1, 2)),
    "month": (_calendar(lambda dates: dates.dt.month()), range(1, 2)),
    "day": (_calendar(lambda dates: dates.dt.day()), range(1, 2)),
    "weekday": (_calendar(lambda dates: dates.dt.weekday()), range(1, 2)),
}
_ARITHMETIC: dict[type, Callable[[Floats, Floats], Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: lambda x, y: np.power(x, y) + 0 * x + 0 * y,  # IEEE has NaN⁰ = 1, but a blank must stay blank.
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def evaluate(text: str, columns: Sequence[Column], length: int) -> Column:
    """The formula's cells as a nameless column, or a Refusal that says what is wrong with it."""
    formula = parse(text)
    sources = {f"c{index}": _read(name, columns) for index, name in enumerate(formula.names)}
    with np.errstate(all="ignore"):
        cells = _value(formula.tree, sources)
    if cells.texts is not None:
        texts = cells.texts if len(cells.texts) == length else cells.texts.gather(np.zeros(length, np.int64))
        return Column(0, "", np.full(length, np.nan), texts.replace("", None), "text")
    return Column(0, "", np.broadcast_to(cells.values, length) + 0.0, kind=cells.kind)


def _read(name: str, columns: Sequence[Column]) -> _Cells:
    column = next((column for column in columns if column.name == name), None)
    if column is None:
        nearest = map(reference, get_close_matches(name, [column.name for column in columns], n=4, cutoff=0))
        message = _("There is no column “{name}”. Put text in double quotes, or use a name such as: {names}.")
        raise Refusal("unknown_column", message.format(name=name, names=", ".join(nearest)), (name,))
    if column.doubt:
        message = _("“{name}” can be read in two ways. Choose one before a formula uses it.")
        raise Refusal("bad_formula", message.format(name=name), (name,))
    if column.kind == "text":
        return _Cells(column.values, "text", column.texts().str.strip_chars().replace("", None))
    return _Cells(column.values, column.kind)


def _value(node: ast.expr, sources: dict[str, _Cells]) -> _Cells:
    checkpoint()

    def of(child: ast.expr) -> _Cells:
        return _value(child, sources)

    match node:
        case ast.Name(name) if name in sources:
            return sources[name]
        case ast.Constant(float(number)):
            return _Cells(np.array([number]))
        case ast.Constant(str(text)):
            return _Cells(np.array([np.nan]), "text", pl.Series([text.strip()]))
        case ast.UnaryOp(ast.Not(), operand):
            return _Cells(1 - _truth(of(operand)))
        case ast.UnaryOp(sign, operand):
            return _Cells(_numbers(of(operand)) * (-1 if isinstance(sign, ast.USub) else 1))
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            a, b = of(left), of(right)
            shifts_date = isinstance(sign, ast.Add | ast.Sub) and a.kind != b.kind
            return _finite(_ARITHMETIC[type(sign)](_numbers(a), _numbers(b)), "date" if shifts_date else "number")
        case ast.BoolOp(word, parts):
            return _Cells(reduce(_both if isinstance(word, ast.And) else _either, (_truth(of(part)) for part in parts)))
        case ast.Compare(left, [ast.In() | ast.NotIn() as word], [choices]):
            a, listed = of(left), choices.elts if isinstance(choices, ast.Tuple) and choices.elts else [choices]
            found = reduce(_either, (_compare(operator.eq, a, of(choice)) for choice in listed))
            return _Cells(found if isinstance(word, ast.In) else 1 - found)
        case ast.Compare(left, signs, rights) if all(type(sign) in _COMPARISONS for sign in signs):
            sides = [of(side) for side in (left, *rights)]
            tests = (_compare(_COMPARISONS[type(sign)], *sides[k : k + 2]) for k, sign in enumerate(signs))
            return _Cells(reduce(_both, tests))
        case ast.IfExp(test, yes, no) | ast.Call(ast.Name("f_if"), [test, yes, no], []):
            return _choose(_truth(of(test)), of(yes), of(no))
        case ast.Call(ast.Name("f_missing"), [argument], []):
            cells = of(argument)
            return _Cells(1.0 * (np.isnan(cells.values) if cells.texts is None else cells.texts.is_null().to_numpy()))
        case ast.Call(ast.Name(name), arguments, []) if name.startswith("f_"):
            return _call(name.removeprefix("f_"), [of(argument) for argument in arguments])
    raise unreadable_formula()


def _call(name: str, arguments: list[_Cells]) -> _Cells:
    if name not in (known := [*_FUNCTIONS, "if", "missing"]):
        message = _("There is no function “{name}”. The functions are: {names}.")
        raise Refusal("bad_formula", message.format(name=name, names=", ".join(sorted(known))))
    if name not in _FUNCTIONS or len(arguments) not in _FUNCTIONS[name][1]:
        message = _("“{name}” has too many or too few values between its brackets.")
        raise Refusal("bad_formula", message.format(name=name))
    kind = arguments[0].kind if name in ("min", "max", "average", "mean", "floor", "ceil") else "number"
    return _finite(_FUNCTIONS[name][0](*map(_numbers, arguments)), kind)


def _finite(values: Floats, kind: Kind) -> _Cells:
    return _Cells(np.where(np.isinf(values), np.nan, values), kind)


def _numbers(cells: _Cells) -> Floats:
    if cells.texts is not None:
        message = _('The formula has text where it needs a number. Text can be compared, as in region == "east".')
        raise Refusal("bad_formula", message)
    return cells.values


def _truth(cells: _Cells) -> Floats:
    return np.sign(np.abs(_numbers(cells)))


def _both(a: Floats, b: Floats) -> Floats:
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _either(a: Floats, b: Floats) -> Floats:
    return np.where((a == 1) | (b == 1), 1.0, a + b)


def _compare(test: Callable[[Any, Any], Any], a: _Cells, b: _Cells) -> Floats:
    if a.texts is not None and b.texts is not None:
        outcome: Floats = test(a.texts.fill_null(""), b.texts.fill_null("")).cast(pl.Float64).to_numpy()
        return outcome
    x, y = _numbers(_as_date_beside(a, b)), _numbers(_as_date_beside(b, a))
    return np.where(np.isnan(x) | np.isnan(y), np.nan, test(x, y))


def _as_date_beside(cells: _Cells, other: _Cells) -> _Cells:
    """Text beside a date is a date: day >= "2024-04-01"."""
    if cells.texts is None or other.kind != "date":
        return cells
    dates = parse_cells(cells.texts, Column(0, "", np.empty(0), kind="date"))
    if len(dates) == 1 and (dates.doubt or not dates.count):
        raise Refusal("bad_formula", _('Write a date in a formula like "2024-04-30".'))
    return _Cells(dates.values, "date")


def _choose(test: Floats, yes: _Cells, no: _Cells) -> _Cells:
    if yes.texts is not None and no.texts is not None:
        pool = pl.concat([yes.texts, no.texts, as_texts([None])])
        places = np.where(test == 1, np.arange(len(yes.texts)), len(yes.texts) + np.arange(len(no.texts)))
        return replace(yes, texts=pool.gather(np.where(np.isnan(test), len(pool) - 1, places)))
    values = np.where(test == 1, _numbers(yes), _numbers(no)) + 0 * test
    return _Cells(values, yes.kind if yes.kind == no.kind else "number")
