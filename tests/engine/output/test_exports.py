import csv
import io
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from pytest import approx

from engine import Table, descend, fit
from engine.data.write.files import write_xlsx
from engine.descent.methods import METHODS
from engine.output import table_formats
from engine.output.excel_formula import excel_formula
from engine.output.script import write_script
from engine.text.result_table import ResultTable

NAMES = ["広告費 (円)", 'it\'s\n"x"); exit(3) %{', "=kind\\"]


@pytest.fixture
def awkward():
    random = np.random.default_rng(1)
    a, b, w = random.uniform(1, 9, 30), random.normal(45_000, 3, 30), random.uniform(0.5, 2, 30)
    kind = np.resize(["a", "A", 'say "hi"'], 30)
    y = 2 * np.log(a) - b + 3 * (kind == "A") + random.normal(size=30)
    return Table.from_columns(dict(zip([*NAMES, "w", "'''y"], [a, b, kind, w, y], strict=True)))


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed; .ci/run installs it")


CASES = [
    *({"method": method} for method in METHODS),
    {"penalty": "lasso", "strength": 0.2, "method": "nesterov", "scaling": "range"},
    {"penalty": "ridge", "strength": 0.2, "method": "minibatch", "weights": "w"},
    {"intercept": False, "scaling": "max", "rate": "decaying"},
    {"degree": 3, "log": NAMES[:1], "interactions": True, "weights": "w"},
]


@pytest.mark.parametrize("options", CASES, ids=str)
@pytest.mark.parametrize(
    ("suffix", "program"),
    [(".py", [sys.executable]), pytest.param(".m", ["octave-cli", "--no-history"], marks=needs("octave-cli"))],
)
def test_a_script_reproduces_the_fit_and_the_descent(awkward, tmp_path, options, suffix, program):
    run = descend(awkward, features=NAMES, steps=4 if options.get("method") == "conjugate" else 40, **options).run
    analysis = fit(
        awkward, features=NAMES, **{k: v for k, v in options.items() if k not in ("method", "scaling", "rate")}
    )
    write_script(analysis, run, path := tmp_path / f"a{suffix}")
    done = subprocess.run(
        [*program, path], capture_output=True, encoding="utf-8", check=True, env=os.environ | {"PYTHONUTF8": "1"}
    )
    exact, descent = (
        [float(line.split()[0]) for line in part.strip().splitlines()] for part in done.stdout[6:].split("descent\n")
    )
    assert exact == approx(analysis.estimates, rel=1e-7)
    assert NAMES[0] in done.stdout
    if suffix == ".py" or not run.setup.batches:
        assert descent == approx(run.fit.estimates, rel=1e-7)


@needs("ssconvert")
def test_the_formula_gives_the_fitted_values_in_a_spreadsheet(awkward, tmp_path):
    analysis = fit(awkward, features=NAMES, degree=3, log=NAMES[:1], interactions=True)
    write_xlsx(awkward.columns, path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    for row in range(2, 32):
        book.active.cell(row, 6, Translator(excel_formula(analysis), "F2").translate_formula(f"F{row}"))
    book.save(path)
    subprocess.run(["ssconvert", "--recalc", path, tmp_path / "b.xlsx"], check=True, capture_output=True)
    values = [cell.value for cell in openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active["F"][1:]]
    assert values == approx(analysis.fitted, rel=1e-12)


SHEET = ResultTable(["term", "R²"], [["=1+1", -1234.56789012], ['<b>"a|b"&_', 2e-9], ["x²", float("nan")]])


def test_a_copied_table_has_full_numbers_and_inert_text():
    rows = list(csv.reader(io.StringIO(table_formats.as_tabbed(SHEET)), delimiter="\t"))
    assert rows == [["term", "R²"], ["'=1+1", "-1234.56789012"], ['<b>"a|b"&_', "2e-09"], ["x²", ""]]
    cells, parser = [], HTMLParser()
    parser.handle_data = cells.append
    parser.feed(html := table_formats.as_html(SHEET, for_office=True))
    assert [cell for cell in cells if cell.strip()] == ["term", "R²", "=1+1", "-1234.6", '<b>"a|b"&_', "2e-9", "x²"]
    assert 'x:num="-1234.56789012"' in html


def test_markdown_and_latex_keep_names_as_text():
    assert table_formats.as_markdown(SHEET).splitlines()[3] == r'| \<b\>"a\|b"\&\_ | 2e−9 |'
    assert table_formats.as_latex(SHEET).splitlines()[4:7] == [
        r"=1+1 & $-1{,}234.6$ \\",
        r'\textless{}b\textgreater{}"a\textbar{}b"\&\_ & $2\times 10^{-9}$ \\',
        r"x$^2$ & --- \\",
    ]
