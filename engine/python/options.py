"""The keywords of the Python interface. One declaration serves type checkers and the check at run time."""

import reprlib
import sys
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from engine.analysis.comparison import LEAVE_ONE_OUT
from engine.analysis.rivals import Rivals
from engine.analysis.validation.held_out import HoldOutBy
from engine.data.column import DateOrder, Mark, Suffix
from engine.data.parse.choices import pop_kinds
from engine.data.parse.marked_cells import Choice
from engine.data.read.frames import column_name
from engine.data.table import Frequency, Reshape
from engine.descent.methods import METHODS
from engine.descent.settings import Rate, Scaling, Stop
from engine.model.sampling.generator import MOST_SAMPLES
from engine.model.spec import MOST_DEGREE, MOST_PERIODS, Errors, FamilyName, Missing, Penalty, as_level
from engine.text.translation import _

Name = str | int
"""A column's name. A DataFrame's other labels, such as tuples, are understood too."""
FilePath = str | Path
Codes = Sequence[str | float]
"""Each is a number, for every column, or a text such as "age=99"."""


class ReadKeywords(TypedDict, total=False):
    text: Sequence[Name]
    sheet: str
    as_stored: bool
    header_row: Annotated[int, Meta(ge=0)]
    all_rows: bool
    obey_quotes: bool
    encoding: str
    separator: str
    decimal: Mark
    date_order: DateOrder
    fixed_century: bool
    as_number: Sequence[Name]
    as_date: Sequence[Name]
    suffix: Suffix
    missing_codes: Codes
    real_codes: Codes
    marked: Choice
    reshape: Reshape
    filter: str


class DescendKeywords(ReadKeywords, total=False):
    target: Name
    every: Frequency
    sum: Sequence[Name]
    average: Sequence[Name]
    features: Sequence[Name]
    time: Name | Sequence[Name]
    periods: Annotated[int, Meta(ge=0, le=MOST_PERIODS)]
    holidays: str
    no_log: bool
    no_intercept: bool
    degree: Annotated[int, Meta(ge=1, le=MOST_DEGREE)]
    interactions: bool
    log: Sequence[Name]
    reference: Mapping[Any, Name]
    missing: Missing
    merge_levels: Sequence[Name]
    blank_as_no: Sequence[Name]
    family: FamilyName
    exposure: Name
    weights: Name
    penalty: Penalty
    strength: Annotated[float, Meta(ge=0, le=sys.float_info.max)] | Literal["cv"]
    hold_out: Annotated[float, Meta(ge=0, lt=1)]
    hold_out_by: HoldOutBy
    method: str
    scaling: Scaling
    alpha: Annotated[float, Meta(gt=0, le=sys.float_info.max)]
    steps: Annotated[int, Meta(ge=1, le=10**18)]
    stop: Stop
    rate: Rate
    momentum: Annotated[float, Meta(ge=0, lt=1)]
    batch_size: Annotated[int, Meta(ge=1)]
    seed: Annotated[int, Meta(ge=0, le=10**18)]


class FitKeywords(DescendKeywords, total=False):
    suggest: bool
    insist: Sequence[Name]
    bar: Sequence[Name]
    errors: Errors
    lags: Annotated[int, Meta(ge=0)]
    cluster: Name
    level: Annotated[float, Meta(gt=0, lt=100)]
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    bootstrap: Annotated[int, Meta(ge=0, le=MOST_SAMPLES)]
    diagnostics: bool
    compare: Rivals
    folds: Annotated[int, Meta(ge=2, le=200)] | Literal["loo"]
    path: bool
    learning_curve: bool
    predict: FilePath
    predict_sheet: str
    solve: Name
    output: FilePath
    paper: FilePath


_type_hints = cache(get_type_hints)
_OTHER_NAMES = {"cov_type": "errors", "vce": "errors", "robust": "errors", "cov_kwds": "cluster", "subset": "filter"}
"""What statsmodels, Stata and R call these options."""


class GenerateKeywords(TypedDict, total=False):
    family: FamilyName
    intercept: float
    slopes: Sequence[float]
    square: float
    cube: float
    noise: float
    rows: int
    correlation: float
    outliers: int
    seed: int
    samples: int


def checked(keywords: Mapping[str, Any], declared: type, formula: str | None = None) -> dict[str, Any]:
    """The keywords in the form in which the command line gives its options. None stands for the default."""
    types = dict(_type_hints(declared, include_extras=True))
    if "method" in types:
        types["method"] = Literal[("exact", *METHODS) if declared is FitKeywords else tuple(METHODS)]
    if unknown := [name for name in keywords if name not in types]:
        nearest = ", ".join(get_close_matches(_OTHER_NAMES.get(unknown[0], unknown[0]), types, cutoff=0.7))
        message = _("There is no option “{name}”. The nearest names are: {names}.")
        message = message if nearest else _("There is no option “{name}”.")
        raise TypeError(message.format(name=unknown[0], names=nearest))
    options = {name: _valid(name, value, types[name]) for name, value in keywords.items() if value is not None}
    if isinstance(formula, str):
        options["formula"] = formula
    elif formula is not None:
        raise TypeError(_("The data comes first, and then the formula as a text: (data, “y ~ a + b”)."))
    options["kinds"] = pop_kinds(options)
    if "level" in options:
        options["level"] = as_level(options["level"])
    if options.get("folds") == "loo":
        options["folds"] = LEAVE_ONE_OUT
    return options


def _valid(name: str, value: Any, kind: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays, and pandas' indexes.
    if kind == FilePath:
        if isinstance(value, str | Path):
            return Path(value).expanduser()
        kind = str
    if isinstance(value, str) and any(get_origin(each) is Literal for each in (kind, *get_args(kind))):
        value = value.lower()
    if kind == Name | Sequence[Name]:
        kind, value = Sequence[Name], value if isinstance(value, list | tuple) else [value]
    if kind == Name and not isinstance(value, list):
        value = column_name(value)
    elif kind in (Sequence[Name], Codes) and isinstance(value, list | tuple | range):
        value = list(map(column_name, value))
    elif isinstance(value, Mapping):
        value = {column_name(key): str(level) for key, level in value.items()}
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        choices = _("Choose one of: {choices}").format(choices=", ".join(map(repr, get_args(kind))))
        message = _("The option “{name}” cannot be {value}. {cause}.")
        cause = choices if get_origin(kind) is Literal else error
        raise ValueError(message.format(name=name, value=reprlib.repr(value), cause=cause)) from None
