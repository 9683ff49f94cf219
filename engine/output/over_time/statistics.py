"""The fit of a model over time. R² and F would be those of the whitened rows, so they are not given."""

from engine.analysis.analysis import Analysis
from engine.text.glossary import explained
from engine.text.result_table import Cell, ResultTable, Typeset
from engine.text.translation import _


def series_fit_table(analysis: Analysis) -> ResultTable:
    assert analysis.series
    series = analysis.series
    rows: list[tuple[Cell, Cell]] = [
        (explained("rows_used", _("rows used")), analysis.fit.count),
        (_("first period"), Typeset(series.label(series.past[0]))),
        (_("last period"), Typeset(series.label(series.past[-1]))),
        (explained("one_step", _("RMSE one period ahead")), analysis.typical_error),
        (explained("lasting", _("share of the errors that lasts")), Typeset(f"{series.regression.process.walk:.0%}")),
    ]
    return ResultTable(("", ""), rows, _("Fit"))
