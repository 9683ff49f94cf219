"""The command line's grammar."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from math import inf
from pathlib import Path
from typing import Any, get_args

from engine.descent.methods import METHODS
from engine.descent.settings import Scaling, Stop
from engine.language import _

COMMANDS = ("describe", "fit")


def parse_arguments(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command ("window" if none is named) and the options that were given. Wrong usage exits with status 2."""
    if not arguments or arguments[0] not in COMMANDS:
        return "window", vars(_window_parser().parse_args(arguments))
    command, *rest = arguments
    purposes = {"describe": _("Say how a file is read."), "fit": _("Fit a linear model and print it.")}
    parser = ArgumentParser(f"planefit {command}", description=purposes[command], argument_default=SUPPRESS)
    parser.add_argument("file", metavar="FILE", type=Path, help=_("a data file"))
    parser.add_argument("--json", action="store_true", help=_("print JSON at full precision"))
    if command != "describe":
        _add_model(parser.add_argument_group(_("model")).add_argument)
        _add_descent(parser.add_argument_group(_("descent")).add_argument)
    _add_reading(parser.add_argument_group(_("what a file leaves ambiguous")).add_argument)
    return command, vars(parser.parse_args(rest))


def _window_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "planefit",
        description=_("A workbench for multiple linear regression and gradient descent."),
        epilog=_("Without a window: “planefit describe FILE” and “planefit fit FILE”. Each has its own --help."),
    )
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help=_("what to open (default: a sample)"))
    parser.add_argument("--screenshot", metavar="PNG", type=Path, help=_("let descent finish, save a picture and exit"))
    return parser


def _add_model(add: Callable[..., object]) -> None:
    add("--target", metavar="NAME", help=_("column to predict (default: the last usable one)"))
    add("--features", metavar="NAME", nargs="+", help=_("columns to predict from (default: every other usable one)"))
    add("--no-intercept", action="store_true", help=_("fit through the origin"))


def _add_descent(add: Callable[..., object]) -> None:
    add("--method", choices=["exact", *METHODS], help=_("how to find the coefficients (default: exact)"))
    add("--scaling", choices=get_args(Scaling), help=_("how features are scaled for descent (default: standard)"))
    add("--alpha", metavar="A", type=_between(float, 0), help=_("learning rate (default: chosen from the data)"))
    add("--steps", metavar="N", type=_between(int, 0, 10**18), help=_("most steps (default: 1,000,000)"))
    add("--stop", choices=get_args(Stop), help=_("stopping rule (default: converged)"))


def _add_reading(add: Callable[..., object]) -> None:
    add("--sheet", metavar="NAME", help=_("sheet of a workbook"))
    add("--encoding", help=_("text encoding, such as utf-8, utf-16, cp932 or cp1252"))
    add("--decimal", choices=[".", ","], metavar="MARK", help=_("decimal mark: . or ,"))
    add("--date-order", choices=["dmy", "mdy", "ymd"], type=str.lower, help=_("order of day, month and year"))


def _between(kind: type[int] | type[float], low: float, high: float = inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = float(text)
        if not low < value < high or kind(value) != value:
            wanted = _("a whole number above {low:g}") if kind is int else _("a number above {low:g}")
            below = "" if high > 1e9 else _(" and below {high:g}").format(high=high)
            raise ArgumentTypeError(_("needs {what}").format(what=wanted.format(low=low) + below))
        return kind(value)

    return number
