"""The table of type II tests."""

from collections.abc import Iterator
from math import isnan

from engine.analysis.analysis import Analysis
from engine.output.suggestion.sentences import search_caveat
from engine.text.glossary import explained
from engine.text.result_table import Cell, PValue, ResultTable, ThreeDigits
from engine.text.translation import _


def part_test_table(analysis: Analysis) -> Iterator[ResultTable | str]:
    """With its notes."""
    if analysis.inference.undefined or not (tests := analysis.tests):
        return
    linear, robust = analysis.spec.family == "linear", analysis.inference.estimator.robust
    classic, wald = ("F", _("Wald F")) if linear else (_("likelihood ratio χ²"), _("Wald χ²"))
    labels = {source.name: source.label for source in analysis.design.encoding.inputs if source.of_time}
    columns: dict[str, list[Cell]] = {
        _("feature"): [labels.get(test.name, test.name) for test in tests],
        explained("part_freedom", _("df")): [test.df for test in tests],
        explained("part_statistic", wald if robust else classic): [ThreeDigits(test.statistic) for test in tests],
        explained("part_p", "p"): [PValue(test.p) for test in tests],
    }
    yield ResultTable.of(columns, _("Tests of whole features (type II)"))
    if analysis.spec.searched:
        yield search_caveat()
    if any(len(part.inputs) > 1 for part in analysis.design.encoding.parts):
        yield _("A feature is tested without the products that contain it.")
    if not all(test.df for test in tests):
        yield _("With 0 degrees of freedom, a feature adds nothing that the others do not give.")
    if robust and any(test.df and isnan(test.statistic) for test in tests):
        yield _("A test is missing where these errors rest on too few clusters or rows to give it.")
