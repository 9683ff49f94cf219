"""The equation as a spreadsheet formula."""

from dataclasses import dataclass

from engine.analysis.analysis import Analysis
from engine.model.terms.basis import Basis
from engine.problems import Refusal
from engine.text.translation import _

_MOST_CHARACTERS = 8192


@dataclass(frozen=True)
class _Excel:
    """A `Notation` whose variables are cells."""

    decimal_comma: bool
    compared_plainly: list[str]
    """The cells whose levels are told apart by "=" rather than by text functions."""

    def signed(self, number: float) -> str:
        return f"{float(number):+}".upper().replace(".", "," if self.decimal_comma else ".")

    def log(self, x: str) -> str:
        return f"LN({x})"

    def minus(self, x: str, number: float) -> str:
        return f"({x}{self.signed(-number)})"

    def power(self, x: str, exponent: int) -> str:
        return f"{x}^{exponent}"

    def is_level(self, x: str, index: int, level: str) -> str:
        text = '"{}"'.format(level.replace('"', '""'))
        if x in self.compared_plainly:
            return f'({x}&""={text})'
        return f"EXACT(TRIM({x}){';' if self.decimal_comma else ','}TRIM({text}))"


def excel_formula(analysis: Analysis, decimal_mark: str = ".") -> str:
    """For row 2 of a sheet that has the table's columns from A on, as an export has.

    Where the decimal mark is a comma, arguments are separated by semicolons. Most such languages also translate the
    names of text functions, so a category is there written without them wherever "=" can tell its levels apart.
    """
    from xlsxwriter.utility import xl_col_to_name  # noqa: PLC0415 - slow to load

    encoding, comma = analysis.design.encoding, decimal_mark == ","
    cells = [f"{xl_col_to_name(analysis.table.index_of(source.column))}2" for source in encoding.inputs]
    sources = zip(cells, encoding.inputs, strict=True)
    plain = {cell: source.levels for cell, source in sources if comma and _equals_suffices(analysis, source)}
    excel = _Excel(comma, list(plain))
    products = (
        "*".join([excel.signed(value), *encoding.spell(term, cells, excel)])
        for term, value in zip(encoding.terms, analysis.estimates, strict=True)
        if value == value
    )
    formula = "=" + "".join(products).removeprefix("+")
    # A text that matches no level, as with a stray space, must give an error and not the reference level's value.
    for cell, levels in plain.items():
        formula += f"+0/({'+'.join(excel.is_level(cell, index, level) for index, level in enumerate(levels))})"
    if len(formula) > _MOST_CHARACTERS:
        raise Refusal("too_long", _("This model has too many terms for one Excel formula. Export a script instead."))
    return formula


def _equals_suffices(analysis: Analysis, source: Basis) -> bool:
    """Whether it is a category with no stray spaces, and no levels that differ only in case, which "=" ignores."""
    if not source.levels:
        return False
    texts = analysis.table.column(source.column).texts()
    distinct = len({level.casefold() for level in source.levels}) == len(source.levels)
    return distinct and bool((texts == texts.str.strip_chars()).all())
