"""A date's month, quarter, weekday or hour as a category, against Python's own calendar. The data is made up."""

import runpy
import shutil
import subprocess
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.prediction.predictions import second_predictions
from engine.data.column import Column
from engine.data.table import Table
from engine.data.write.files import write_xlsx
from engine.model.cross_validation import TimeOrder
from engine.model.formula.reading import read_formula
from engine.model.formula.writing import formula_of
from engine.model.shaping import reshaped, terms_in_brief, toggling_season, without_trend
from engine.model.spec import Feature, ModelSpec
from engine.model.terms.season import season_codes
from engine.output.excel_formula import excel_formula
from engine.output.script import write_script
from engine.problems import Refusal
from engine.project.second_file import SecondFile
from engine.scene.profiles import Profiles

RANDOM = np.random.default_rng(0)
DATES = np.sort(44_000 + RANDOM.integers(0, 900 * 24, 300) / 24)
PARTS = {
    "month": lambda moment: moment.month - 1,
    "quarter": lambda moment: (moment.month - 1) // 3,
    "weekday": datetime.weekday,
    "hour": lambda moment: moment.hour,
}


def codes(dates, season):
    return np.array([PARTS[season](datetime(1899, 12, 30) + timedelta(seconds=round(x * 86_400))) for x in dates])


Y = DATES / 100 + codes(DATES, "month") + 3 * (codes(DATES, "weekday") > 4) + RANDOM.normal(size=len(DATES))


def table_of(dates, y=Y):
    return Table.of([Column(0, "date", dates, kind="date"), Column(0, "y", y)])


TABLE = table_of(DATES)


def fitted(formula, table=TABLE, **options):
    return analyse(table, read_formula(table, ModelSpec(**options), formula)[0])


@pytest.mark.parametrize("season", PARTS)
def test_the_fit_is_each_level_s_mean(season):
    levels, old = codes(DATES, season), np.linspace(-20_000, 30_000, 77)
    assert fitted(f"y ~ {season}(date)").fitted == approx([Y[levels == level].mean() for level in levels])
    assert season_codes(old, season).tolist() == codes(old, season).tolist()


@pytest.mark.parametrize(
    "terms", ['date + month(date, ref="4") + weekday(date, pool=5)', "quarter(lag(date, 1)) + hour(date):weekday(date)"]
)
def test_a_formula_is_written_as_it_was_read(terms):
    assert formula_of(TABLE, read_formula(TABLE, ModelSpec(), f"y ~ {terms}")[0]) == f"y ~ {terms}"


def test_terms_are_named_by_their_levels():
    names = fitted('y ~ factor(quarter(date)) + weekday(date, ref="Sun")').design.encoding.names
    assert names[1:5] == ["quarter(date)[2]", "quarter(date)[3]", "quarter(date)[4]", "weekday(date)[Mon]"]


@pytest.mark.parametrize(
    "terms", ["month(lag(y, 1))", "log(month(date))", "hour(month(date))", 'month(date, ref="13")']
)
def test_what_is_no_season_is_refused(terms):
    with pytest.raises(Refusal):
        fitted(f"y ~ {terms}")


def test_a_column_that_is_no_longer_of_dates_is_refused():
    with pytest.raises(Refusal, match="holds no dates"):
        analyse(TABLE.with_column(replace(TABLE.columns[0], kind="number")), fitted("y ~ month(date)").spec)


def test_a_second_file_needs_only_the_date():
    new = 45_500 + 31.0 * np.arange(12)
    second = SecondFile("new", Table.of([Column(0, "date", new, kind="date")]))
    found = second_predictions(fitted("y ~ month(date)"), second).found.values
    assert found == approx([Y[codes(DATES, "month") == month].mean() for month in codes(new, "month")])


def test_folds_go_by_the_date_and_never_by_its_month():
    assert TimeOrder.of(fitted("y ~ month(date) + date").design).name == "date"


def test_a_shape_and_the_seasons_are_chosen_apart():
    spec = toggling_season(TABLE, ModelSpec(1), 0, "month")
    curved = reshaped(TABLE, reshaped(TABLE, spec, Feature(0)), Feature(0, spline=3))
    assert formula_of(TABLE, curved) == "y ~ month(date) + spline(date, 3)"
    assert terms_in_brief(TABLE, curved, 0) == "spline 3 · month"
    assert without_trend(curved, 0) == spec
    assert toggling_season(TABLE, curved, 0, "month").features == (Feature(0, spline=3),)


@pytest.mark.parametrize("terms", ["date + month(date) + weekday(date)", "month(date) + weekday(date) + hour(date)"])
def test_a_row_kept_from_what_if_has_the_forecast_that_was_shown(terms):
    analysis = fitted(f"y ~ {terms}")
    profiles = Profiles(analysis)
    point = profiles.point(profiles.moved(profiles.moved({}, 1, 5), 0, 45_123.0 if terms[0] == "d" else 7))
    longer = table_of(np.append(DATES, profiles.cells(point)[0]), np.append(Y, np.nan))
    assert analyse(longer, analysis.spec).forecasts.values == approx(profiles.forecast(point).values)


def test_what_if_does_not_solve_for_a_date_that_its_month_follows():
    assert not any(each.solvable for each in Profiles(fitted("y ~ date + month(date)")).ranked)


def test_a_script_gives_the_fitted_values(tmp_path):
    analysis = fitted("y ~ month(date) + weekday(date)")
    write_script(analysis, None, tmp_path / "a.py")
    assert runpy.run_path(str(tmp_path / "a.py"))["predicted"] == approx(analysis.fitted)


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="ssconvert is not installed; .ci/run installs it")
def test_a_spreadsheet_gives_the_fitted_values(tmp_path):
    table = table_of(np.where(np.arange(len(Y)) % 20, DATES, np.nan))
    analysis = fitted("y ~ month(date) + weekday(date) + hour(date) + quarter(date):date", table, missing="fill")
    write_xlsx(table.columns, path := tmp_path / "a.xlsx")
    book, rows = openpyxl.load_workbook(path), range(0, len(Y), 10)
    for row in rows:
        book.active.cell(row + 2, 3, excel_formula(analysis).replace("A2", f"A{row + 2}"))
    book.save(path)
    subprocess.run(["ssconvert", "--recalc", path, tmp_path / "b.xlsx"], check=True, capture_output=True)
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active
    assert [sheet.cell(row + 2, 3).value for row in rows] == approx(analysis.fitted[::10])
