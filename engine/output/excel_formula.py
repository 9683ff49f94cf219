"""The equation as a spreadsheet formula."""

from engine.analysis.analysis import Analysis
from engine.model.encoding import Factor, Input
from engine.problems import Refusal
from engine.text.translation import _

_MOST_CHARACTERS = 8192


def excel_formula(analysis: Analysis, decimal_mark: str = ".") -> str:
    """For row 2 of a sheet that has the table's columns from A on, as an export has.

    Where the decimal mark is a comma, arguments are separated by semicolons. Most such languages also translate the
    names of text functions, so a category is there written without them wherever "=" can tell its levels apart.
    """
    from xlsxwriter.utility import xl_col_to_name

    encoding = analysis.design.encoding

    comma = decimal_mark == ","
    plain = [k for k, source in enumerate(encoding.inputs) if comma and _equals_suffices(analysis, source)]

    def number(value: float) -> str:
        return f"{float(value):+}".upper().replace(".", "," if comma else ".")

    def written(factor: Factor) -> str:
        source = encoding.inputs[factor.input]
        cell = f"{xl_col_to_name(analysis.table.index_of(source.column))}2"
        if factor.level is not None:
            text = '"{}"'.format(source.levels[factor.level].replace('"', '""'))
            if factor.input in plain:
                return f'({cell}&""={text})'
            return f"EXACT(TRIM({cell}){';' if comma else ','}TRIM({text}))"
        base = f"LN({cell})" if source.log else cell
        base = f"({base}{number(-source.origin)})" if source.origin else base
        return base if factor.power == 1 else f"{base}^{factor.power}"

    products = (
        "*".join([number(value), *map(written, term.factors)])
        for term, value in zip(encoding.terms, analysis.estimates, strict=True)
        if value == value
    )
    formula = "=" + "".join(products).removeprefix("+")
    for index in plain:  # A text that matches no level, as with a stray space, must not pass for the reference level.
        matches = (written(Factor(index, level=level)) for level in range(len(encoding.inputs[index].levels)))
        formula += f"+0/({'+'.join(matches)})"
    if len(formula) > _MOST_CHARACTERS:
        raise Refusal("too_long", _("This model has too many terms for one Excel formula. Export a script instead."))
    return formula


def _equals_suffices(analysis: Analysis, source: Input) -> bool:
    """Whether it is a category with no stray spaces, and no levels that differ only in case, which "=" ignores."""
    if source.kind != "text":
        return False
    texts = analysis.table.column(source.column).texts()
    distinct = len({level.casefold() for level in source.levels}) == len(source.levels)
    return distinct and bool((texts == texts.str.strip_chars()).all())
