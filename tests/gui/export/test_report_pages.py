"""How a report falls on pages. The tables are made up."""

import re
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtGui import QImage

from engine import from_options
from engine.data.table import Table
from engine.output import sections
from engine.output.paper.table import PaperTable
from engine.output.report.blocks import Picture, Text
from engine.output.report.contents import Pictures, Report
from engine.output.results import Results
from engine.problems import Problem
from engine.text.result_table import ResultTable
from gui.export.pdf.pages import TEXT_HEIGHT, as_pdf, height_of, pages_of
from gui.export.pdf.strips import TEXT_WIDTH, Typesetter, Words
from gui.export.pdf.tables import table_strips
from gui.widgets.png import png

LONG = ["専有面積（平方㍍）", "周辺五百㍍以内店舗数", "管理費修繕積立金月額合計", "advertising_spend_in_thousands"]
CASES = {
    "small": (["users", "views"], 0, {}),
    "wide": ([f"Feature.{k:02}" for k in range(40)], 5, {}),
    "long names": ([f"{name}{k}" for k in "AB" for name in LONG], 4, {}),
    "lasso": ([f"x{k}" for k in range(9)], 0, {"penalty": "lasso", "strength": 0.1}),
    "many forecasts": (["visitors", "rain"], 500, {}),
}


def made_up_report(names, forecasts, options):
    random, count = np.random.default_rng(1), 300 + forecasts
    features = random.normal(50, 10, (count, len(names))).round(1)
    sales = features.sum(axis=1) + random.normal(0, 0.01, count)
    sales[300:] = np.nan
    columns = {"shop": [f"Shop-{k}" for k in range(count)], **dict(zip(names, features.T, strict=True)), "sales": sales}
    analysis = from_options.fit(Table.from_columns(columns), target="sales", features=names, **options)
    image = QImage(4, 4, QImage.Format.Format_RGB32)
    image.fill("white")
    pictures = Pictures(*(Picture(png(image), 680, height, "A caption.") for height in (240, 430, 400)))
    return Report("shops.csv", Results(analysis, with_path="penalty" in options), (), pictures)


def words_of(strips):
    return [mark for strip in strips for mark in strip.marks if isinstance(mark, Words)]


def texts_of(strips):
    return [words.text for words in words_of(strips)]


@pytest.mark.parametrize("case", CASES)
def test_pages_are_filled_and_end_between_whole_things(qapp, case):
    names, forecasts, _options = CASES[case]
    report = made_up_report(*CASES[case])
    pages, blocks = pages_of(report), [*report.summary(), *report.details()]
    tables = [block for block in blocks if isinstance(block, ResultTable)]
    headings = {block.text for block in blocks if isinstance(block, Text) and block.style == "heading"}
    headings |= {text for table in tables for text in (table.title, table.header[0]) if text}

    first = texts_of(pages[0])
    assert {"A model of “sales”", "What matters most", "Caveats"} <= set(first)
    assert any(text.startswith("Typically off by") for text in first)
    assert any("what causes what" in text for text in first)
    assert ("Shop-300" in first) == bool(forecasts)
    for page in pages:
        assert TEXT_HEIGHT / 3 < height_of(page) <= TEXT_HEIGHT + 1e-6
        last = next(strip for strip in reversed(page) if words_of([strip]))
        assert texts_of([last])[0] not in headings
        assert texts_of(page)[0] != "A caption."
        for strip in page:
            placed = sorted((words.y, words.x, words.x + words.face.width(words.text)) for words in words_of([strip]))
            assert all(start >= 0 and end <= TEXT_WIDTH + 1 for _y, start, end in placed)
            assert all(left[0] != right[0] or left[2] < right[1] for left, right in pairwise(placed))

    printed = "\n".join(text for page in pages for text in texts_of(page))
    unbroken = printed.replace("\n", "")
    assert [printed.count(name) for name in names] == [unbroken.count(name) for name in names]
    assert all(f"\nShop-{300 + k}\n" in printed for k in range(forecasts))


def test_a_table_that_goes_on_repeats_its_title_and_header(qapp):
    tops = [texts_of(page)[:2] for page in pages_of(made_up_report(*CASES["many forecasts"]))[-3:]]
    assert tops == [["Their features (continued)", "shop"]] * 3


def test_a_name_longer_than_a_page_stays_within_the_margins(qapp):
    for page in pages_of(made_up_report(["w" * 9000, "rain"], 2, {})):
        assert height_of(page) <= TEXT_HEIGHT + 1e-6
        assert max(words.x + words.face.width(words.text) for words in words_of(page)) <= TEXT_WIDTH + 1


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler, as an independent reader of PDF")
def test_the_file_has_numbered_pages_and_no_p_of_zero(qapp):
    report = made_up_report(*CASES["wide"])
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=as_pdf(report)).decode()
    pages = text.split("\f")[:-1]
    assert len(pages) > 3
    for number, page in enumerate(pages, 1):
        assert re.search(rf"Regression report: shops.csv +{number} ?/ ?{len(pages)}\s*$", page)
    assert re.search(r"p of F +<0.0001", text)
    assert len(re.findall(r"Feature\.\d+ .* <0.0001 ", text)) == 40


def test_caveats_that_page_one_has_no_room_for_follow_it(qapp, monkeypatch):
    problems = [Problem(f"code {k}", f"Caveat {k}. " + "A word. " * 25) for k in range(12)]
    section = sections.Section("data", problems=lambda _results: problems)
    monkeypatch.setattr(sections, "SECTIONS", [*sections.SECTIONS, section])
    first, second = (" ".join(texts_of(page)) for page in pages_of(made_up_report(*CASES["wide"]))[:2])
    assert "Caveat 0." in first
    assert "more caveats follow." in first
    assert re.findall(r"Caveat (\d+)", first + second) == [str(k) for k in range(12)]


def test_the_table_for_a_paper_stays_on_one_page(qapp):
    analysis = made_up_report(*CASES["lasso"][:2], {}).requested.analysis
    strips = table_strips(PaperTable.of([analysis, analysis]).as_result(), Typesetter())
    assert len(strips) > 20
    assert all(strip.keeps_next for strip in strips[:-1])


def test_a_long_product_is_wrapped_so_that_its_figures_stay_in_one_table(qapp):
    header = ["term", "estimate", "std. error", "t", "p", "95% low", "95% high", "std. β"]
    row = [
        "Neighbourhood[Northridge]×spline(Basement.Area, 8)[1]",
        -676155.0,
        95076.0,
        -7.11,
        0.5,
        -862582.0,
        1.5,
        0.25,
    ]
    assert texts_of(table_strips(ResultTable(header, [row], "Coefficients"), Typesetter())).count("term") == 1


def test_only_the_largest_of_many_inflation_factors_are_printed():
    report = made_up_report([f"x{k}" for k in range(41)], 0, {})
    table = next(block for block in report.details() if getattr(block, "title", "") == "Variance inflation")
    assert [row[1] for row in table.rows] == sorted(report.requested.analysis.fit.vif[1:], reverse=True)[:20]
