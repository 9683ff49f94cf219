"""The equation as a spreadsheet formula."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, prod

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Ints
from engine.model.series.future import needs_value
from engine.model.terms.basis import Basis, Level, NoneOf
from engine.model.terms.category import Category
from engine.model.terms.season import Season
from engine.problems import Refusal
from engine.text.translation import _

_MOST_CHARACTERS = 8192


@dataclass(frozen=True)
class _Excel:
    """A `Notation` whose variables are cells."""

    decimal_mark: str
    semicolons: bool
    compared_plainly: list[str]
    """The cells whose levels are told apart by "=" rather than by text functions."""
    texts: list[str]
    """The cells of columns of text."""

    def signed(self, number: float) -> str:
        return f"{float(number):+}".upper().replace(".", self.decimal_mark)

    def log(self, x: str) -> str:
        return f"LN({x})"

    def minus(self, x: str, number: float) -> str:
        return f"({x}{self.signed(-number)})"

    def power(self, x: str, exponent: int) -> str:
        return f"{x}^{exponent}"

    def clip(self, x: str, low: float, high: float) -> str:
        x = x if low == -inf else self._call("MAX", x, self._number(low))
        return x if high == inf else self._call("MIN", x, self._number(high))

    def weighted_sum(self, constant: float, terms: Sequence[tuple[float, str]]) -> str:
        return f"({self._number(constant)}{''.join(f'{self.signed(weight)}*{x}' for weight, x in terms)})"

    def filled(self, x: str, number: float) -> str:
        if self.semicolons:
            return f'({x}{self.signed(number)}*({x}=""))'
        return self._call("IF", f"ISNUMBER({x})", x, self._number(number))

    def is_level(self, x: str, index: int, level: Level) -> str:
        if isinstance(level, NoneOf):
            return "(1{})".format("".join(f"-{self.is_level(x, index, each)}" for each in level.levels))
        if level is None:
            if self.semicolons:
                return f'({x}="")'
            return f'(TRIM({x})="")' if x in self.texts else f"NOT(ISNUMBER({x}))"
        if not isinstance(level, str):
            if level % 1 == 0:  # Compared as text, so that a blank is not 0.
                return f'({x}&""="0")' if level == 0 else f"({x}={level:.0f})"
            low, high = (self._number(level + side * 1e-13 * abs(level)) for side in (-1, 1))
            return f"({x}>{low})*({x}<{high})"  # A computed cell can differ in its last digits.
        text = '"{}"'.format(level.replace('"', '""'))
        return f'({x}&""={text})' if x in self.compared_plainly else self._call("EXACT", f"TRIM({x})", f"TRIM({text})")

    def season(self, x: str, source: Season) -> str:
        """The number that its levels are compared with. Excel would take a blank for a day in January 1900."""
        month = f"MONTH({x})"
        number = {
            "month": month,
            "quarter": f"INT(({month}+2)/3)",
            "weekday": self._call("WEEKDAY", x, "2"),
            "hour": f"HOUR({x})",
        }[source.season]
        return self._call("IF", f"ISNUMBER({x})", number, '""') if source.fill or source.pool else number

    def _number(self, number: float) -> str:
        return self.signed(number).removeprefix("+")

    def _call(self, function: str, *arguments: str) -> str:
        return f"{function}({(';' if self.semicolons else ',').join(arguments)})"


def first_row(analysis: Analysis) -> int:
    """The sheet's row that the formula is for: the first below the header that has every lag above it.

    For a model over time, it is the topmost row to forecast.
    """
    if analysis.series and len(analysis.series.future):
        return 2 + int(analysis.series.future.min())
    return 2 + max((source.lag for source in analysis.design.encoding.inputs), default=0)


def excel_formula(analysis: Analysis, decimal_mark: str = ".", semicolons: bool = False) -> str:
    """For `first_row` of a sheet that has the table's columns from A on, as an export has; in the target's units.

    With a decimal comma or `semicolons`, arguments are separated by semicolons. Most such languages also translate the
    names of text functions, so a category is there written without them wherever "=" can tell its levels apart.
    """
    from xlsxwriter.utility import xl_col_to_name  # noqa: PLC0415 - slow to load

    encoding, semicolons = analysis.design.encoding, semicolons or decimal_mark == ","
    row, table = first_row(analysis), analysis.table
    cells = [f"{xl_col_to_name(table.index_of(s.column))}{row - _rows_back(analysis, s)}" for s in encoding.inputs]
    texts = {
        c: each
        for c, each in zip(cells, encoding.inputs, strict=True)
        if isinstance(each, Category) and each.kind == "text"
    }
    plain = {cell: source for cell, source in texts.items() if semicolons and _equals_suffices(analysis, source)}
    excel = _Excel(decimal_mark, semicolons, list(plain), list(texts))
    read = [
        excel.season(c, each) if isinstance(each, Season) else c for c, each in zip(cells, encoding.inputs, strict=True)
    ]
    products = (
        "*".join([excel.signed(value), *factors]) for factors, value in _summands(analysis, read, excel).items()
    )
    formula = "".join(products).removeprefix("+")
    if analysis.series:
        formula = _over_time(analysis, formula, cells, excel)
    if analysis.spec.family == "logistic":
        formula = f"1/(1+EXP(-({formula})))"
    elif analysis.spec.multiplicative:
        formula = f"EXP({formula})" + ("" if encoding.exposure is None else f"*{cells[encoding.exposure]}")
    formula = "=" + formula
    # A text that matches no level, as with a stray space, must give an error and not the reference level's value.
    for cell, source in plain.items():
        if not source.pool:
            levels = dict.fromkeys([*source.contents, *[None] * source.fill])
            formula += f"+0/({'+'.join(excel.is_level(cell, index, level) for index, level in enumerate(levels))})"
    if len(formula) > _MOST_CHARACTERS:
        raise Refusal("too_long", _("This model has too many terms for one Excel formula. Export a script instead."))
    return formula


def _rows_back(analysis: Analysis, source: Basis) -> int:
    """How far above its own row a formula finds the cell that it reads."""
    if not analysis.series or source.earlier is None or not len(rows := analysis.series.future):
        return source.lag
    if len(set(rows - source.earlier[rows])) > 1 or (source.earlier[rows] < 0).any():
        message = _("A formula finds {name} by counting rows. Sort the table by date, with a row for every period.")
        raise Refusal("no_formula", message.format(name=source.name))
    return int(rows[0] - source.earlier[rows[0]])


def _over_time(analysis: Analysis, features: str, cells: list[str], excel: _Excel) -> str:
    """The features' terms plus a constant for each future date. Another date, or a blank feature, gives an error."""
    series = analysis.series
    assert series is not None
    if not len(series.future):
        message = _("The formula of a model over time is for the periods to forecast. Ask for some first.")
        raise Refusal("no_formula", message)
    dates = series.time.values[series.future]
    levels = series.remainder(_written_terms(analysis), series.future)
    by_date = {
        excel.is_level(cells[0], 0, day): level
        for day, level in zip(dates.tolist(), levels, strict=True)
        if level == level
    }
    total = features + "".join(f"{excel.signed(level)}*{is_date}" for is_date, level in by_date.items())
    given = (cell for cell, each in zip(cells, analysis.design.encoding.inputs, strict=True) if needs_value(each))
    checks = ["+".join(by_date), *(f'{cell}<>""' for cell in dict.fromkeys(given) if cell != cells[0])]
    return excel.clip(total.removeprefix("+") + "".join(f"+0/({check})" for check in checks), series.floor, inf)


def _written_terms(analysis: Analysis) -> Ints:
    """Those that are estimated; over time, without the intercept and the terms of time."""
    free = analysis.fit.free
    return np.intersect1d(free, analysis.design.encoding.feature_terms).astype(np.int64) if analysis.series else free


def _summands(analysis: Analysis, cells: list[str], excel: _Excel) -> dict[tuple[str, ...], float]:
    """Each product of factors with its coefficient: the terms, and what a row takes that has none of the levels."""
    encoding, summands = analysis.design.encoding, defaultdict[tuple[str, ...], float](float)
    for place in _written_terms(analysis):
        term, value = encoding.terms[place], analysis.fit.coefficients[place]
        averages = (encoding.inputs[f.input].spell_average(f.part, cells[f.input], excel) for f in term.factors)
        spelt = zip(encoding.spell(term, cells, excel), averages, strict=True)
        for factors in product(*([(1.0, own), *filter(None, [average])] for own, average in spelt)):
            summands[tuple(text for _share, text in factors)] += value * prod(share for share, _text in factors)
    return summands


def _equals_suffices(analysis: Analysis, source: Basis) -> bool:
    """Whether the category has no stray spaces, and no levels that differ only in case, which "=" ignores."""
    texts = analysis.table.column(source.column).texts()
    distinct = len({level.casefold() for level in source.levels}) == len(source.levels)
    return distinct and bool((texts == texts.str.strip_chars()).all())
