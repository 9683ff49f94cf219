import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.output import sections
from engine.output.answers import Outcome, as_html, as_text
from engine.output.report.contents import Report


@pytest.fixture
def analysis():
    x = np.arange(1.0, 621)
    return analyse(Table.from_columns({"<b>x": x, "y": np.where(x <= 20, 2 * x + x % 3, np.nan)}))


def test_a_section_is_computed_only_by_an_output_that_needs_it(analysis, monkeypatch):
    calls = []
    section = sections.Section(
        "check",
        applies=lambda results: results.with_diagnostics,
        parts=lambda _results: calls.append("parts") or [],
        record=lambda _results: calls.append("record") or {},
    )
    monkeypatch.setattr(sections, "SECTIONS", [*sections.SECTIONS, section])
    as_text(Outcome(analysis))
    Outcome(analysis).record()
    sections.parts_of(Outcome(analysis, with_diagnostics=True), "explain")
    assert (calls, "diagnostics" in vars(analysis)) == ([], False)
    Outcome(analysis, with_diagnostics=True).record()
    assert calls == ["record"]


def test_only_a_shortened_list_of_forecasts_says_so(analysis):
    report = Report("a", Outcome(analysis))
    assert "The first 500 of 600 rows." in report.html()
    assert "The first 100 of 600 rows. To save them all, add --output FILE." in as_text(Outcome(analysis))
    assert "The first" not in as_text(Outcome(analysis, layout="narrow"))
    assert len(Outcome(analysis, layout="paged").record()["predictions"]) == 600


def test_the_notebook_form_keeps_names_as_text(analysis):
    html = as_html(Outcome(analysis))
    assert '<td align="left">&lt;b&gt;x</td>' in html
    assert "<b>" not in html
