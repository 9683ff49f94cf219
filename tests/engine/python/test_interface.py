import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.python.interface import descend, fit, read
from engine.python.options import FitKeywords
from resources import SAMPLES

ROOT = Path(__file__).parents[3]
HOUSES = SAMPLES / "made_up_house_prices.csv"
DATA = {"a": [1, 2, 3, 4, 6, 8, 5], "b": [2, 1, 5, 3, 9, 4, 4], "y": [3, 5, 8, 9, 15, 14, None]}


def test_estimates_errors_and_forecasts_match_statsmodels():
    rows = sm.add_constant(np.column_stack([DATA["a"], DATA["b"]]))
    known = sm.OLS(DATA["y"][:6], rows[:6]).fit()
    model = fit(DATA, target="y", features=["a", "b"])
    assert model.terms == ["intercept", "a", "b"]
    assert (model.estimates, model.std_errors) == (approx(known.params), approx(known.bse))
    assert fit(DATA, errors="hc3").std_errors == approx(known.HC3_se)
    predicted, limits = model.predict(), known.get_prediction(rows[6:]).summary_frame().iloc[0]
    assert predicted["row"].tolist() == [7]
    assert [predicted[key][0] for key in ("value", "low", "high", "mean_low", "mean_high")] == approx(
        limits[["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]].tolist()
    )


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {"diagnostics": False, "path": False, "penalty": None}),
        ("--level 90 --diagnostics --degree 2", {"level": 90, "diagnostics": True, "degree": np.int64(2)}),
        (
            "--compare features --folds loo --no-intercept",
            {"compare": "features", "folds": "loo", "no_intercept": True},
        ),
        ("--penalty ridge --strength 1 --path", {"penalty": "ridge", "strength": 1, "path": True}),
        ("--method adam --steps 3 --alpha 0.1", {"method": "adam", "steps": 3, "alpha": np.float64(0.1)}),
    ],
)
def test_a_model_is_what_the_command_prints(flags, keywords, capsys):
    model = fit(read(HOUSES), **keywords)
    run_command(*parse_arguments(["fit", str(HOUSES), *flags.split(), "--json"]))
    assert model.to_dict() == json.loads(capsys.readouterr().out)
    run_command(*parse_arguments(["fit", str(HOUSES), *flags.split()]))
    assert f"{model}\n" == capsys.readouterr().out
    assert np.isnan(model.std_errors).all() == ("penalty" in flags or "adam" in flags)


def test_every_option_of_the_command_is_a_keyword(capsys):
    with pytest.raises(SystemExit):
        parse_arguments(["fit", "--help"])
    options = {name.replace("-", "_") for name in re.findall(r"--([a-z-]+[a-z])\b[ \]]", capsys.readouterr().out)}
    assert options - {"help", "json", "language", "formula"} == set(get_type_hints(FitKeywords))


@pytest.mark.parametrize("name", get_type_hints(FitKeywords))
def test_no_keyword_takes_a_value_that_it_does_not_know(name):
    for value in ("Rigde", ["Ridge"], {"Ridge": "Ridge"}, -1, float("nan"), float("inf"), object()):
        with pytest.raises(ValueError):
            fit(DATA, **{name: value})


@pytest.mark.parametrize("keywords", [{"degree": 0}, {"degree": 1.5}, {"degree": True}, {"features": "a"}])
def test_near_misses_are_refused(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        fit(DATA, **keywords)


def test_errors_say_what_would_do():
    with pytest.raises(ValueError, match="'classic', 'hc1', 'hc3'"):
        fit(DATA, errors="nonrobust")
    with pytest.raises(TypeError, match=r"“penality”.*penalty"):
        fit(DATA, penality="ridge")
    with pytest.raises(TypeError, match="target"):
        read(DATA, target="y")
    with pytest.raises(TypeError, match="ndarray"):
        read(np.ones((3, 2)))
    with pytest.raises(ValueError, match="already read"):
        fit(read(DATA), text=["a"])
    with pytest.raises(ValueError, match="batch"):
        descend(DATA, method="exact")


def test_descent_keeps_each_cost_and_a_diverged_fit_is_no_model():
    x, y = np.array([1.0, 2, 3]), np.array([2.0, 5, 7])
    descent = descend({"x": x, "y": y}, no_intercept=True, scaling="none", alpha=0.1, steps=5, stop="never")
    slope = x @ y / (x @ x) * (1 - (1 - 0.1 * x @ x / 3) ** np.arange(1, 6))
    assert descent.costs == approx(((slope[:, None] * x - y) ** 2).mean(axis=1) / 2)
    assert (descent.status, descent.steps, descent.estimates) == ("step_limit", 5, approx(slope[-1:]))
    assert descend(DATA, alpha=50).status == "diverged"
    with pytest.raises(ValueError, match="iverge"):
        fit(DATA, method="batch", alpha=50)


def test_a_project_brings_its_model(capsys):
    project = ROOT / "tests/engine/project/version_1.planefit"
    run_command(*parse_arguments(["fit", str(project), "--json"]))
    assert fit(read(project)).to_dict() == json.loads(capsys.readouterr().out)


def test_a_notebook_gets_tables_in_which_names_stay_text():
    frame = pd.DataFrame(DATA).rename(columns={"a": "<script>"})
    for html in (read(frame)._repr_html_(), fit(frame, features=frame.columns[:2])._repr_html_()):
        assert "<table" in html and "&lt;script&gt;" in html and "<script>" not in html


def test_the_manuals_examples_run():
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL))
    names = {"planefit": SimpleNamespace(fit=fit, descend=descend)}
    exec(code.replace("import planefit", ""), names)
    assert (names["model"].estimates, names["model"].predict()["value"]) == (approx([1, 2.1]), approx([11.5]))


def test_importing_and_reading_leave_the_process_alone(tmp_path):
    rows = "".join(f"{row % 7},c,{row % 11}\n" for row in range(20_000))
    (path := tmp_path / "long.csv").write_text(f'x,note,y\n{rows}1,"a\n{"b" * 200_000}",2\n')
    code = """
import csv, gc, locale, os, signal, sys, numpy, polars
def settings():
    return (csv.field_size_limit(), gc.get_threshold(), dict(os.environ), numpy.geterr(), sys.getswitchinterval(),
            locale.setlocale(locale.LC_ALL), signal.getsignal(signal.SIGINT), polars.Config.state(), sys.excepthook)
before = settings()
import gui.show
from engine.data.read.text.delimited import records
from engine.python.interface import fit
assert fit(sys.argv[1]).to_dict()["rows_used"] == 20_001
assert len(records("a," + "b" * 200_000, ",")[0][1]) == 200_000
fit({"x": [1, 2, 4], "y": [2, None, 5]})
assert settings() == before
assert not {"PySide6", "pandas", "pyarrow"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, path], cwd=ROOT, check=True)
