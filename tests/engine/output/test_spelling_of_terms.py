"""Every kind of term in the scripts and the Excel formula, run by the programs themselves on made-up data."""

import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from pytest import approx

from engine.analysis.analysis import analyse
from engine.data.write.files import write_xlsx
from engine.model.spec import Feature, ModelSpec, Product
from engine.output.excel_formula import excel_formula, first_row
from engine.output.script import write_script
from engine.python.interface import opened_from


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed; .ci/run installs it")


@pytest.fixture
def analysis():
    """The last rows are to be forecast: beyond the range, with new levels, and with blanks where none were fitted."""
    random, count = np.random.default_rng(5), 70
    x, z, y = random.uniform(1, 9, count), random.normal(size=count), random.normal(size=count)
    n, f = random.choice([0, -2, 0.1 + 0.2], count), random.choice(["a", "A", 'b"'], count).tolist()
    days, g = np.resize(["2024-01-01", "2024-01-02 12:00"], count).tolist(), random.choice(["u", "v"], count).tolist()
    x[5::9], n[3::11], f[4::8], g[7], g[20] = np.nan, np.nan, [None] * 9, "rare", "odd"
    y[-3:], x[-3:], z[-3:], f[-1], g[-2:], days[-1] = np.nan, [0.2, 30, 4], [-9, 9, np.nan], "new", ["new", None], None
    table = opened_from({"x": x, "z": z, "n": n, "f": f, "g": g, "d": days, "y": y}, {}).project.table
    x, z, n, f, g, d, y = (column.id for column in table.columns)
    features = (
        *(Feature(x, spline=4), Feature(x, log=True), Feature(z, spline=2, clip=True), Feature(z, 3, lag=2, lowest=2)),
        *(Feature(n, category=True), Feature(f, pool=2), Feature(g, pool=2), Feature(d, category=True)),
    )
    products = Product((Feature(z, clip=True), Feature(f, pool=2))), Product((features[5], features[7]))
    return analyse(table, ModelSpec(y, features, products=products, missing="fill"))


@pytest.mark.parametrize(
    ("suffix", "program"),
    [(".py", [sys.executable]), pytest.param(".m", ["octave-cli", "--no-history"], marks=needs("octave-cli"))],
)
def test_a_script_gives_the_estimates(analysis, tmp_path, suffix, program, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp932")  # As a pipe has on Japanese Windows.
    write_script(analysis, None, path := tmp_path / f"a{suffix}")
    lines = subprocess.run([*program, path], capture_output=True, check=True).stdout.splitlines()[1:]
    assert [float(line.split()[0]) for line in lines] == approx(analysis.estimates[analysis.fit.free], rel=1e-7)


@needs("ssconvert")
@pytest.mark.parametrize("mark", [".", ","])
def test_the_formula_gives_the_fitted_values_and_the_forecasts(analysis, tmp_path, mark):
    write_xlsx(analysis.table.columns, path := tmp_path / "a.xlsx")
    book, first, formula = openpyxl.load_workbook(path), first_row(analysis), excel_formula(analysis, mark)
    formula = formula if mark == "." else formula.replace(",", ".").replace(";", ",")
    translator = Translator(formula, f"H{first}")
    for row in range(first, 72):
        book.active.cell(row, 8, translator.translate_formula(f"H{row}"))
    book.save(path)
    subprocess.run(["ssconvert", "--recalc", path, tmp_path / "b.xlsx"], check=True, capture_output=True)
    values = [cell.value for cell in openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active["H"][3:]]
    assert values == approx(analysis.fitted[2:], rel=1e-10)
