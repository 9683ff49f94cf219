"""The equation as a spreadsheet formula."""

from engine.analysis import Analysis
from engine.language import _
from engine.model.encoding import Factor
from engine.problems import Refusal

_MOST_CHARACTERS = 8192


def excel_formula(analysis: Analysis) -> str:
    """For row 2 of a sheet that has the table's columns from A on, as an export has."""
    from xlsxwriter.utility import xl_col_to_name

    encoding = analysis.design.encoding

    def written(factor: Factor) -> str:
        source = encoding.inputs[factor.input]
        cell = f"{xl_col_to_name(analysis.table.index_of(source.column))}2"
        if factor.level is not None:  # "=" would ignore case.
            return 'EXACT(TRIM({}),TRIM("{}"))'.format(cell, source.levels[factor.level].replace('"', '""'))
        base = f"LN({cell})" if source.log else cell
        base = f"({base}{-source.origin:+.17g})" if source.origin else base
        return base if factor.power == 1 else f"{base}^{factor.power}"

    products = (
        "*".join([f"{float(value):+}".upper(), *map(written, term.factors)])
        for term, value in zip(encoding.terms, analysis.estimates, strict=True)
        if value == value
    )
    formula = "=" + "".join(products).removeprefix("+")
    if len(formula) > _MOST_CHARACTERS:
        raise Refusal("too_long", _("This model has too many terms for one Excel formula. Export a script instead."))
    return formula
