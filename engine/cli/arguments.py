"""Parsing the command line's arguments."""

import argparse
from argparse import SUPPRESS, Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, NoReturn, get_args

from engine.analysis.comparison import LEAVE_ONE_OUT
from engine.analysis.rivals import Rivals
from engine.analysis.validation.held_out import HoldOutBy
from engine.data.column import Suffix
from engine.data.parse.choices import pop_kinds
from engine.data.parse.marked_cells import Choice
from engine.data.table import Frequency, Reshape
from engine.descent.methods import METHODS
from engine.descent.settings import Rate, Scaling, Stop
from engine.model.sampling.generator import MOST_SAMPLES
from engine.model.spec import MOST_DEGREE, MOST_PERIODS, Errors, FamilyName, Missing, Penalty, as_level
from engine.text.translation import LANGUAGES, N_, _, use_language
from engine.version import VERSION

COMMANDS = ("describe", "fit", "report", "generate")
_ARGPARSE_WORDS = (
    N_("usage: "),
    N_("options"),
    N_("positional arguments"),
    N_("show this help message and exit"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
    N_("expected one argument"),
    N_("expected at least one argument"),
)


class _Store(Action):
    """Choices count in any letter case. A list that is given twice is joined, and a second name or text is refused."""

    def __init__(self, *names: Any, **settings: Any) -> None:
        super().__init__(*names, **settings)
        if self.choices:
            self.type = str.lower

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        earlier = getattr(namespace, self.dest, None)
        if self.nargs == "+":
            values = [*(earlier or ()), *values]
        elif self.type is None and earlier not in (None, values):
            raise ArgumentError(self, _("can be given only once"))
        setattr(namespace, self.dest, values)


class _Parser(ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        super().__init__(prog, **settings)
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        """Without the list of all options, which would bury the message."""
        text = _("{command}: error: {message}\nFor the options, see “{command} --help”.")
        self.exit(2, text.format(command=self.prog, message=message) + "\n")


def parse_arguments(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command ("window" if none is named) and the options that were given. Wrong usage exits with status 2."""
    early = _Parser("planefit", add_help=False, allow_abbrev=False)
    spellings = ["--language"[:end] for end in range(len("--language"), len("--la"), -1)]  # `--la` may be `--lags`.
    early.add_argument(*spellings, nargs="?", type=str.lower)
    use_language(early.parse_known_args(arguments)[0].language)
    vars(argparse)["_"] = _  # Python ships no translation of argparse's own words.
    if not arguments or arguments[0] not in COMMANDS:
        return "window", vars(_window_parser().parse_args(arguments))
    command, *rest = arguments
    if command == "generate":
        return command, vars(_generate_parser().parse_args(rest))
    purposes = {
        "describe": _("Say how a file is read."),
        "fit": _("Fit a linear model and print it."),
        "report": _("Write a report with pictures."),
    }
    parser = _Parser(f"planefit {command}", description=purposes[command], argument_default=SUPPRESS)
    parser.add_argument("file", metavar="FILE", type=Path, help=_("a data file or a project"))
    _add_language(parser.add_argument)
    if command == "report":
        kinds = _("an .html or .pdf file")
        parser.add_argument(
            "--output", metavar="PATH", type=_path(kinds, ".html", ".htm", ".pdf"), required=True, help=kinds
        )
    else:
        parser.add_argument("--json", action="store_true", help=_("print JSON at full precision"))
    if command != "describe":
        _add_model(parser.add_argument_group(_("model")).add_argument)
        _add_statistics(parser.add_argument_group(_("statistics")).add_argument)
        _add_predicting(parser.add_argument_group(_("predicting")).add_argument, with_output=command == "fit")
        _add_descent(parser.add_argument_group(_("descent")).add_argument)
    _add_reading(parser.add_argument_group(_("what a file leaves ambiguous")).add_argument)
    options = vars(parser.parse_args(rest))
    if "formula" in options:
        *options["earlier_formulas"], options["formula"] = options["formula"]
        if (
            options["earlier_formulas"]
            and "json" in options
            and "paper" not in options
            and options.get("compare") != "pinned"
        ):
            parser.error(_("The JSON is of one model. With several formulas, add --paper or --compare pinned."))
    options["kinds"] = pop_kinds(options)
    return command, _decoded(options)


def _window_parser() -> ArgumentParser:
    parser = _Parser(
        "planefit",
        description=_("A workbench for multiple linear regression and gradient descent."),
        epilog=_(
            "Without a window: “planefit describe”, “planefit fit”, “planefit report” and “planefit generate”. "
            "Each has its own --help."
        ),
    )
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help=_("what to open (default: a sample)"))
    parser.add_argument("--screenshot", metavar="PNG", type=Path, help=_("let descent finish, save a picture and exit"))
    parser.add_argument(
        "--version", action="version", version=f"Planefit {VERSION}", help=_("show the version and exit")
    )
    _add_language(parser.add_argument)
    return parser


def _generate_parser() -> ArgumentParser:
    purpose = _("Make up data whose truth is known.")
    parser = _Parser("planefit generate", description=purpose, argument_default=SUPPRESS)
    add, kinds = parser.add_argument, _("a new .csv, .xlsx or .planefit file")
    add("file", metavar="FILE", type=_path(kinds, ".csv", ".xlsx", ".planefit"), help=kinds)
    _add_language(add)
    add("--family", choices=get_args(FamilyName), help=_("a number (default), yes or no, or a count"))
    add("--intercept", metavar="B", type=float, help=_("the true intercept"))
    add("--slopes", metavar="B", type=float, nargs="+", help=_("the true slope of each feature, for up to five"))
    add("--square", metavar="B", type=float, help=_("the true coefficient of x1²"))
    add("--cube", metavar="B", type=float, help=_("the true coefficient of x1³"))
    add("--noise", metavar="SD", type=float, help=_("a number's standard deviation about the truth"))
    add("--rows", metavar="N", type=int, help=_("how many rows"))
    add("--correlation", metavar="R", type=float, help=_("of each feature with the next"))
    add("--outliers", metavar="N", type=int, help=_("how many rows do not follow the truth"))
    add("--seed", metavar="N", type=int, help=_("the same seed gives the same rows"))
    add("--samples", metavar="N", type=int, help=_("for a project: how many samples to fit and compare with the truth"))
    return parser


def _add_language(add: Callable[..., object]) -> None:
    add("--language", choices=list(LANGUAGES), help=_("of messages and labels (default: the system's)"))


def _path(kinds: str, *suffixes: str) -> Callable[[str], Path]:
    """Other extensions are refused, so that a slip cannot overwrite another kind of file."""

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(_("needs {what}").format(what=kinds))
        return Path(text)

    return path


def _add_predicting(add: Callable[..., object], with_output: bool) -> None:
    add("--predict", metavar="FILE", type=Path, help=_("a second file to forecast, with columns of the same names"))
    add("--predict-sheet", metavar="NAME", help=_("that file's sheet; of the fitted workbook, by default another one"))
    add(
        "--solve",
        metavar="NAME",
        help=_("find this feature from the target, in that file or else in the table"),
    )
    if with_output:
        path = _path(_("a .csv or .xlsx file"), ".csv", ".xlsx")
        add("--output", metavar="PATH", type=path, help=_("save the predicted rows with their results, as CSV or xlsx"))
        path = _path(_("a .docx, .tex or .html file"), ".docx", ".tex", ".html")
        add("--paper", metavar="PATH", type=path, help=_("save this model and the pinned ones as a paper's table"))


def _add_model(add: Callable[..., object]) -> None:
    add("--target", metavar="NAME", help=_("column to predict (default: the last usable one)"))
    add("--features", metavar="NAME", nargs="+", help=_("columns to predict from (default: every other usable one)"))
    whole = _("the whole model in one line, such as “y ~ a + log(b)”; repeat it to set models side by side")
    add("--formula", metavar="TEXT", action="append", help=whole)
    add("--suggest", action="store_true", help=_("choose the terms, from --features or else from all usable columns"))
    add("--insist", metavar="NAME", nargs="+", help=_("for --suggest: columns that the model must use"))
    add("--bar", metavar="NAME", nargs="+", help=_("for --suggest: columns that it must not use"))
    add("--time", metavar="NAME", nargs="+", help=_("forecast over time: a date or year column, or year and month"))
    add("--periods", metavar="N", type=_between(int, -1, MOST_PERIODS + 1), help=_("for --time: how many to forecast"))
    add("--holidays", metavar="COUNTRY", help=_("for --time: the country whose public holidays count, such as JP"))
    add("--no-log", action="store_true", help=_("for --time: do not take the target's logarithm"))
    add("--no-intercept", action="store_true", help=_("fit through the origin"))
    add("--degree", metavar="N", type=_between(int, 0, MOST_DEGREE + 1), help=_("powers 1…N of each numeric feature"))
    add("--interactions", action="store_true", help=_("pairwise products of the features"))
    add("--log", metavar="NAME", nargs="+", help=_("features, or the target, to take the logarithm of"))
    add(
        "--reference",
        metavar=("NAME", "LEVEL"),
        nargs=2,
        action="append",
        help=_("a category's level with no term, or the target's text that counts as no"),
    )
    add("--missing", choices=get_args(Missing), help=_("leave out rows with blanks (default), or fill and mark them"))
    add("--merge-levels", metavar="NAME", nargs="+", help=_("categories in which case and width do not matter"))
    add("--blank-as-no", metavar="NAME", nargs="+", help=_("columns of marks, such as x, to use as 1 and 0"))
    add("--family", choices=get_args(FamilyName), help=_("default: logistic for yes or no, and else linear"))
    add("--exposure", metavar="NAME", help=_("for poisson: the column to which the mean is proportional"))
    add("--weights", metavar="NAME", help=_("column of precision weights"))
    add("--penalty", choices=get_args(Penalty), help=_("penalty on the standardised coefficients (default: none)"))
    add("--strength", metavar="λ", type=_strength, help=_("the penalty's strength, or cv (default)"))


def _add_statistics(add: Callable[..., object]) -> None:
    add("--errors", choices=get_args(Errors), help=_("kind of standard errors (default: classic)"))
    add("--lags", metavar="N", type=_between(int, -1), help=_("for newey-west (default: from the number of rows)"))
    add("--cluster", metavar="NAME", help=_("column by which the standard errors are clustered"))
    add("--level", metavar="P", type=_level, help=_("of the limits and intervals (default: 0.95)"))
    resamples = _between(int, -1, MOST_SAMPLES + 1)
    add("--bootstrap", metavar="N", type=resamples, help=_("also give limits from N resamples of the rows or clusters"))
    add("--threshold", metavar="P", type=_between(float, 0, 1), help=_("least probability of a yes (default: 0.5)"))
    add("--diagnostics", action="store_true", help=_("check the residuals, and say what was found"))
    add("--compare", choices=get_args(Rivals), help=_("a project's pinned models, each feature alone, or degrees"))
    add("--folds", metavar="K", type=_folds, help=_("for --compare: a number (default: 10), or loo"))
    add("--path", action="store_true", help=_("the coefficients at each strength of the penalty"))
    add("--hold-out", metavar="SHARE", type=_below_one, help=_("share of the rows to keep from the fit and test it on"))
    add("--hold-out-by", choices=get_args(HoldOutBy), help=_("which rows to hold out (default: random, by --seed)"))
    add("--learning-curve", action="store_true", help=_("training and validated error by the number of rows"))


def _level(text: str) -> float:
    return as_level(_between(float, 0, 100)(text.removesuffix("%")))


def _strength(text: str) -> float | str:
    return "cv" if text.lower() == "cv" else _zero_or_below(inf, text)


def _below_one(text: str) -> float:
    return _zero_or_below(1, text)


def _zero_or_below(high: float, text: str) -> float:
    with suppress(ValueError):
        if float(text) == 0:
            return 0.0
    return _between(float, 0, high)(text)


def _folds(text: str) -> float:
    return LEAVE_ONE_OUT if text.lower() == "loo" else _between(int, 1, 201)(text)


def _add_descent(add: Callable[..., object]) -> None:
    add("--method", choices=["exact", *METHODS], help=_("how to find the coefficients (default: exact)"))
    add("--scaling", choices=get_args(Scaling), help=_("how features are scaled for descent (default: standard)"))
    add("--alpha", metavar="A", type=_between(float, 0), help=_("learning rate (default: chosen from the data)"))
    add("--steps", metavar="N", type=_between(int, 0, 10**18), help=_("most steps (default: 1,000,000)"))
    add("--stop", choices=get_args(Stop), help=_("stopping rule (default: converged)"))
    add("--rate", choices=get_args(Rate), help=_("whether α decays (default: only a noisy method's automatic α)"))
    add("--momentum", metavar="β", type=_below_one, help=_("for momentum and nesterov (default: chosen from the data)"))
    add("--batch-size", metavar="N", type=_between(int, 0), help=_("rows in a mini-batch (default: up to 256)"))
    add("--seed", metavar="N", type=_between(int, -1, 10**18), help=_("for the order of the rows (default: 0)"))


def _add_reading(add: Callable[..., object]) -> None:
    add("--text", metavar="NAME", nargs="+", help=_("columns to read as text, which makes them categories"))
    add("--sheet", metavar="NAME", help=_("sheet of a workbook, or file in a zip"))
    add("--as-stored", action="store_true", help=_("ignore a file's merged cells, filter, hidden columns and labels"))
    add("--header-row", metavar="N", type=_between(int, -1), help=_("row of the column names, or 0 for none"))
    add("--all-rows", action="store_true", help=_("keep totals, details, footnotes and later tables as data"))
    add("--obey-quotes", action="store_true", help=_("let quotation marks that look stray join cells and lines"))
    add("--encoding", help=_("text encoding, such as utf-8, utf-16, cp932 or cp1252"))
    add("--separator", metavar="MARK", type=_separator, help=_("between a text file's cells, such as ; or tab"))
    add("--decimal", choices=[".", ","], metavar="MARK", help=_("decimal mark: . or ,"))
    add("--date-order", choices=["dmy", "mdy", "ymd"], help=_("order of day, month and year"))
    add("--fixed-century", action="store_true", help=_("keep years of two digits to 1930–2029, as Excel does"))
    add("--as-number", metavar="NAME", nargs="+", help=_("columns to read as numbers"))
    add("--as-date", metavar="NAME", nargs="+", help=_("columns to read as dates"))
    add("--suffix", choices=get_args(Suffix), help=_("what K, M or B is in a column such as 273K"))
    add("--missing-codes", metavar="CODE", nargs="+", help=_("numbers that mean missing, as 99 or NAME=99"))
    add("--real-codes", metavar="CODE", nargs="+", help=_("numbers that look like such codes, but are values"))
    add("--marked", choices=get_args(Choice), help=_("read marked cells as probably meant, or as they stand"))
    add(
        "--reshape", choices=get_args(Reshape), help=_("make dated rows from periods across, a grid, or year and month")
    )
    add("--filter", metavar="CONDITION", help=_("use only the rows that meet a condition, such as: shop = 2"))
    add("--every", choices=get_args(Frequency), help=_("for --time: first total the rows by this period"))
    add("--sum", metavar="NAME", nargs="+", help=_("for --every: columns to sum, whatever their names"))
    add("--average", metavar="NAME", nargs="+", help=_("for --every: columns to average"))


def _separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", r"\t") else text


def _between(kind: type[int] | type[float], low: float, high: float = inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = inf
        if not low < value < high or kind(value) != value:
            wanted = _("a whole number above {low:g}") if kind is int else _("a number above {low:g}")
            below = "" if high > 1e9 else _(" and below {high:g}").format(high=high)
            raise ArgumentTypeError(_("needs {what}").format(what=wanted.format(low=low) + below))
        return kind(value)

    return number


def _decoded(value: Any) -> Any:
    """With the bytes that an ASCII locale left undecoded read as UTF-8. Paths need those bytes as they are."""
    if isinstance(value, dict):
        return {_decoded(key): _decoded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    return value.encode(errors="surrogateescape").decode(errors="replace") if isinstance(value, str) else value
