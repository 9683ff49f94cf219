"""The Excel formula, the scripts and saved forecasts of a log target, yes or no and counts."""

import runpy
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from pytest import approx

from engine import Table, fit
from engine.analysis.prediction.predictions import own_predictions
from engine.data.write.files import write_xlsx
from engine.output.excel_formula import excel_formula
from engine.output.exports.fitted_table import fitted_table
from engine.output.predictions import write_predictions
from engine.output.script import write_script

MODELS = [
    {"formula": "log(price) ~ x + t"},
    {"formula": "won ~ x + t", "family": "logistic"},
    {"formula": "n ~ x", "family": "poisson", "exposure": "t"},
]
PENALISED = [
    MODELS[1] | {"penalty": "ridge", "strength": 0.05, "weights": "price"},
    MODELS[2] | {"penalty": "lasso", "strength": 0.5},
]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x, t = random.normal(size=40), random.uniform(1, 9, 40)
    won = np.where(x + random.logistic(size=40) > 0, "yes", "no")
    won[-1] = ""
    price, n = np.exp(x + random.normal(size=40)), 1.0 * random.poisson(t * np.exp(x))
    return Table.from_columns({"x": x, "t": t, "price": price, "n": n, "won": won})


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed; .ci/run installs it")


@pytest.mark.parametrize("options", MODELS + PENALISED, ids=str)
@pytest.mark.parametrize("suffix", [".py", pytest.param(".m", marks=needs("octave-cli"))])
def test_a_script_repeats_the_fit_and_its_predictions(table, tmp_path, options, suffix):
    analysis = fit(table, **options)
    write_script(analysis, None, path := tmp_path / f"a{suffix}")
    if suffix == ".py":
        predicted = runpy.run_path(path)["predicted"]
    else:
        path.write_text(path.read_text("utf-8") + "printf('%.17g ', predicted)", "utf-8")
        output = subprocess.run(["octave-cli", "--no-history", path], capture_output=True, check=True).stdout
        predicted = [*map(float, output.splitlines()[-1].split())]
    assert predicted == approx(analysis.fitted[analysis.design.rows], rel=1e-6)


@needs("ssconvert")
def test_the_formulas_give_prices_chances_and_counts(table, tmp_path):
    analyses = {column: fit(table, **options) for column, options in zip("FGH", MODELS, strict=True)}
    write_xlsx(table.columns, path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    for column, analysis in analyses.items():
        for cell in (f"{column}{row}" for row in range(2, 42)):
            book.active[cell] = Translator(excel_formula(analysis), f"{column}2").translate_formula(cell)
    book.save(path)
    subprocess.run(["ssconvert", "--recalc", path, tmp_path / "b.xlsx"], check=True, capture_output=True)
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active
    for column, analysis in analyses.items():
        assert [cell.value for cell in sheet[column][1:]] == approx(analysis.fitted, rel=1e-12)


def test_a_saved_chance_is_a_number_although_the_target_is_text(table, tmp_path):
    analysis = fit(table, **MODELS[1])
    write_predictions(own_predictions(analysis), path := tmp_path / "a.xlsx")
    names, cells = openpyxl.load_workbook(path).active.values
    assert names[0].startswith("P(won = yes)")
    found = analysis.forecasts
    assert cells[:3] == approx([*found.values, *found.mean_low, *found.mean_high])
    assert {column.kind for column in fitted_table(analysis)[5:-1]} == {"number"}
