"""A made-up shop's workbook, with its budget on a second sheet, from opening to the report."""

from dataclasses import replace

import numpy as np
import pytest
import xlsxwriter
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.prediction.plan import entering_plan
from engine.data.calendar.totals import totalled
from engine.data.read.formats import ReadOptions
from engine.data.units import unit_of
from engine.model.default_model import choose_model
from engine.model.series.offer import offered_forecast
from engine.output.explanation import sentences
from engine.output.over_time.backtest import backtest_table, excluded_periods
from engine.output.over_time.totals import Total
from engine.output.report.blocks import Bullets, Text
from engine.output.report.over_time import ForecastReport
from engine.output.results import Results
from engine.project.archive import load_project, save_project
from engine.project.open import open_file, open_second_file
from engine.project.shape_edits import retype
from engine.python.interface import fit
from engine.text.result_table import ResultTable

_RANDOM = np.random.default_rng(3)
ADS = 10_000 * _RANDOM.integers(5, 20, 60)
SALES = (2_000_000 + 8000 * np.arange(60) + 3 * ADS + _RANDOM.normal(0, 20_000, 60)).round()
BUDGET = [150_000] * 11 + [350_000]


def write_workbook(path):
    with xlsxwriter.Workbook(path) as book:
        sheet, budget = book.add_worksheet("実績"), book.add_worksheet("予算")
        sheet.write_row(0, 0, ["月別売上（架空）", "", "", "", "", "（単位：円）"])
        sheet.merge_range("B3:D3", "売上")
        for place, name in {"A": "年月", "E": "広告費", "F": "客数"}.items():
            sheet.merge_range(f"{place}3:{place}4", name)
        sheet.write_row(3, 1, ["店頭", "通販", "合計"])
        for row, (ads, sales) in enumerate(zip(ADS, SALES, strict=True)):
            online, month = 300_000 + 7919 * (row * row % 17), f"令和{4 + row // 12}年{1 + row % 12}月"
            sheet.write_row(4 + row, 0, [month, sales - online, online, sales, ads, 900 + row * 37 % 101])
        budget.write_row(0, 0, ["年月", "広告費"])
        for month, ads in enumerate(BUDGET, 1):
            budget.write_row(month, 0, [f"令和9年{month}月", ads])
    return path


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    return open_file(write_workbook(tmp_path_factory.mktemp("shop") / "shop.xlsx"))


@pytest.fixture(scope="module")
def waiting(opened):
    table = opened.project.table
    return replace(opened.project, model=offered_forecast(table, opened.project.model).adding(table.named("広告費").id))


@pytest.fixture(scope="module")
def planned(opened, waiting):
    second = open_second_file(opened.path, waiting.table, own=opened)
    return entering_plan(waiting.table, waiting.model, second).apply(waiting)[0]


def without(project, rows):
    return analyse(replace(project.table, excluded=np.isin(np.arange(len(project.table)), rows)), project.model)


def test_the_heading_and_unit_are_kept_beside_the_names_and_saved(opened, tmp_path):
    save_project(tmp_path / "shop.planefit", opened.project)
    table = load_project(tmp_path / "shop.planefit").project.table
    assert list(table.names) == ["年月", "店頭", "通販", "合計", "広告費", "客数"]
    assert [column.title for column in table.columns[3:]] == ["売上 (合計)", "広告費", "客数"]
    assert [unit_of(column) for column in table.columns[1:]] == ["円", "円", "円", "円", ""]


def test_one_click_forecasts_the_total_unless_a_target_was_chosen(opened):
    table = opened.project.table
    spec = offered_forecast(table, opened.project.model)
    assert (table.column(spec.target).name, spec.features, spec.periods) == ("合計", (), 12)
    assert offered_forecast(table, choose_model(table, "通販")).target == table.named("通販").id
    assert offered_forecast(table, spec) is None


def test_the_other_sheet_is_preferred_and_either_can_be_named(opened):
    model = fit(opened.path, target="合計", features=["広告費"], time="年月")
    assert model.predict(opened.path)["time"][0] == "2027-01-01"
    assert model.predict(opened.path, sheet="実績")["time"][0] == "2022-01-01"
    named = fit(opened.path, target="合計", features=["広告費"], time="年月", predict=opened.path, predict_sheet="実績")
    assert len(named.to_dict()["predictions"]) == 60


def test_a_plan_fills_only_blank_future_rows(opened, waiting, planned):
    assert planned.table.named("広告費").values[60:].tolist() == BUDGET
    assert planned.table.named("年月").text(60) == "令和9年1月"
    budget = open_second_file(opened.path, waiting.table, own=opened)
    assert entering_plan(planned.table, planned.model, budget) is None
    past = open_second_file(opened.path, waiting.table, ReadOptions(sheet="実績"))
    assert entering_plan(waiting.table, waiting.model, replace(past, table=past.table.head(12))) is None


def test_a_second_file_has_the_same_total_unless_it_repeats_a_period(opened, waiting, planned):
    analysis, second = without(waiting, []), open_second_file(opened.path, waiting.table, own=opened)
    own = Total.of(Results(without(planned, [])).predictions)
    assert Total.of(Results(analysis, second=second).predictions).value == approx(own.value)
    twice = replace(second, table=second.table.take(np.array([0, 0, 1])))
    assert Total.of(Results(analysis, second=twice).predictions) is None


@pytest.mark.parametrize("rows", [[19], [3, 4, 40], [0], [59]])
def test_an_exclusion_does_not_move_the_back_tests_starts(planned, rows):
    starts = [row[0] for row in backtest_table(without(planned, rows)).rows]
    assert starts == ["Jul 2024", "Jan 2025", "Jul 2025", "Jan 2026", "all"]


def test_the_error_with_none_excluded_is_from_the_same_starts(planned):
    cut, whole = without(planned, range(20)), without(planned, [])
    assert cut.series.past[cut.series.backtest.rows].tolist() == cut.series.backtest_of(whole.series).rows.tolist()
    assert excluded_periods(cut)[0].startswith("Jan 2022, Feb 2022")
    assert excluded_periods(whole) == []


def test_the_first_page_has_the_plan_the_year_before_and_the_exclusion(planned):
    report = ForecastReport("shop", Results(without(planned, [19])))
    blocks = list(report.summary())
    words = " ".join(
        b.text if isinstance(b, Text) else " ".join(b.texts) for b in blocks if isinstance(b, Text | Bullets)
    )
    assert "A forecast of “売上 (合計)”" in words
    assert f"planned to total 2,000,000 円. A year before, it was {ADS[48:].sum():,} 円." in words
    assert "Aug 2023 was excluded by hand." in words
    assert "The plan for Dec 2027 lies beyond" in words
    (table,) = (block for block in blocks if isinstance(block, ResultTable))
    total = dict(zip(table.header, table.rows[-1], strict=True))
    assert (total["a year before"], total["広告費"]) == (SALES[48:].sum(), 2_000_000)
    assert total["forecast"] == approx(sum(2_000_000 + 8000 * np.arange(60, 72) + 3 * np.array(BUDGET)), rel=0.01)
    unchanged = int(words.split("the forecast would be ")[1].split()[0].replace(",", ""))
    assert total["forecast"] - unchanged == approx(3 * (2_000_000 - ADS[48:].sum()), rel=0.2)
    assert Text("The forecasts in detail", "heading") not in report.details()


def test_the_heading_and_unit_outlast_a_change_of_type_and_totalling(opened):
    project = opened.project
    for kind in ("text", "number"):
        project = retype(project.table.named("合計"), kind).apply(project)[0]
    table = project.table
    quarters = totalled(table, table.named("年月").id, "quarter", {table.named("合計").id: "sum"}, "count")[0]
    for column in (table.named("合計"), quarters.named("合計")):
        assert (column.title, unit_of(column)) == ("売上 (合計)", "円")


def test_effects_name_the_target_as_the_title_does(planned):
    assert "“売上 (合計)” is" in sentences(analyse(planned.table, planned.model))[0]


@pytest.mark.filterwarnings("error")
def test_the_simple_rule_for_every_other_year_repeats_the_last_value():
    years = [f"{year}-01-01" for year in range(1990, 2022, 2)]
    test = fit({"year": years, "y": SALES[:16]}, target="y", time="year", periods=1).backtest
    assert test["naive"][-1] == SALES[14]
