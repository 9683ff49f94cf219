from PySide6.QtWidgets import QLabel

from engine.output import sections
from engine.output.answers import Outcome, as_html, as_text
from engine.output.report.contents import Report
from engine.problems import Problem
from engine.text.result_table import ResultTable

PAGES = {"explain": "inference", "predict": "forecasts", "check": "diagnostics", "compare": "comparison"}


def open_page(user, name):
    page = user.window.views.open(name)
    user.wait()
    return page


def visible_text(page):
    return "\n".join(label.text() for label in page.findChildren(QLabel) if label.isVisible())


def test_one_new_entry_shows_in_text_json_notebook_report_and_window(user, monkeypatch):
    def section(group):
        return sections.Section(
            group,
            parts=lambda _results: [ResultTable(["a", "b"], [["c", 1.5]], f"{group} table"), f"{group} note"],
            problems=lambda _results: [Problem(group, f"{group} problem")],
            record=lambda results: {group: results.fit.count},
        )

    monkeypatch.setattr(sections, "SECTIONS", [*sections.SECTIONS, *map(section, PAGES)])
    outcome = Outcome(user.window.session.snapshot.current)
    report = Report("a", outcome)
    for group, page in PAGES.items():
        assert outcome.record()[group] == 8
        for text in (as_text(outcome), as_html(outcome), report.html(), visible_text(open_page(user, page))):
            assert [text.count(f"{group} {part}") for part in ("table", "note", "problem")] == [1, 1, 1]


def test_what_no_longer_applies_leaves_the_page_and_returns(user):
    page = open_page(user, "inference")
    for penalty in ("none", "ridge", "none"):
        user.window.document.change_model(penalty=penalty)
        user.wait()
        assert ("Analysis of variance" in visible_text(page)) == (penalty == "none")


def test_plots_of_standardised_residuals_are_left_out_under_a_penalty(user):
    page = open_page(user, "diagnostics")
    for penalty, count in (("none", 4), ("lasso", 2), ("none", 4)):
        user.window.document.change_model(penalty=penalty)
        user.wait()
        assert [len(plot.scatter.drawn) for plot in page.residuals.plots if plot.isVisible()] == [8] * count
        assert ("Cook" in visible_text(page)) == (count == 4)
