"""An economist's job: several formulas, robust errors, and habits from Stata and statsmodels. The data is made up."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.problems import Refusal
from engine.python.interface import fit


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, 80))
    columns = {"a": a, "b": 1000 * b, "w": random.uniform(1, 3, 80), "y": 5 + a + noise * (1 + a**2) / 3}
    return pd.DataFrame(columns | {"n": random.poisson(np.exp(1 + a / 2))})


@pytest.fixture
def printed(data, tmp_path, capsys):
    def run(*options):
        data.to_csv(path := tmp_path / "data.csv", index=False)
        run_command(*parse_arguments(["fit", str(path), *map(str, options)]))
        return capsys.readouterr().out

    return run


FORMULAS = "--formula", "y ~ a", "--formula", "y ~ a*b", "--formula", "y ~ b*a + w"


def test_earlier_formulas_are_earlier_columns(printed, data, tmp_path):
    text = printed(*FORMULAS, "--errors", "HC1", "--paper", tmp_path / "three.tex")
    peers = [smf.ols(formula, data).fit(cov_type="HC1") for formula in FORMULAS[1::2]]
    rows = text.partition("Models side by side\n")[2].partition("\nN ")[0].splitlines()[2:]
    assert [row.split()[0] for row in rows[::2]] == ["a", "b", "a×b", "w", "intercept"]
    assert [float(cell.strip("()")) for cell in rows[1].split()] == approx([p.bse["a"] for p in peers], abs=5e-4)
    assert len({row.rindex(".") for row in rows}) == 1
    assert (tmp_path / "three.tex").read_text("utf-8").count("robust (HC1)") == 3
    assert "Passed over" not in text and "Passed over" in printed("--target", "y", "--suggest", "--bar", "w")


def test_a_comparison_has_the_numbers_and_order_of_the_columns(printed):
    names = re.findall(r"\(\d\) [y=].*?(?=  )", printed(*FORMULAS, "--compare", "pinned"))
    assert names == ["(1) y ~ a", "(2) = (1) + b + a:b", "(3) = (2) + w (current)"]


def test_a_bad_earlier_formula_is_named(printed):
    with pytest.raises(Refusal, match=r"^y ~ zz: .*“zz”"):
        printed("--formula", "y ~ zz", "--formula", "y ~ a")


@pytest.mark.parametrize("options", [(*FORMULAS, "--json"), ("--cluster", "a", "--cluster", "b"), ("--errors", "x")])
def test_nothing_is_dropped_silently_and_wrong_usage_takes_two_lines(printed, capsys, options):
    with pytest.raises(SystemExit, match="2"):
        printed(*options)
    message, hint = capsys.readouterr().err.splitlines()
    assert "error" in message and "planefit fit --help" in hint


def test_a_repeated_list_is_joined(printed):
    assert "Formula: y ~ a + b\n" in printed("--target", "y", "--features", "a", "--features", "b")


def test_hc1_errors_are_statsmodels(data):
    peer = smf.wls("y ~ a + b", data, weights=data.w).fit(cov_type="HC1", use_t=True)
    record = fit(data, "y ~ a + b", weights="w", errors="HC1").to_dict()
    assert [term["p"] for term in record["terms"]] == approx(list(peer.pvalues))
    assert (record["f"], record["errors"]) == (approx(peer.fvalue), {"kind": "hc1"})
    counts = smf.poisson("n ~ a", data).fit(cov_type="HC0", disp=False)
    assert fit(data, "n ~ a", family="poisson", errors="hc1").std_errors == approx(counts.bse * (80 / 78) ** 0.5)


def test_a_pasted_fit_call_gives_its_errors_or_is_refused(data):
    pasted = fit(data, 'smf.ols("y ~ a", data=df).fit(cov_type="HC3").summary()')
    assert pasted.std_errors == approx(smf.ols("y ~ a", data).fit().HC3_se)
    for rest in ("cov_type='cluster', cov_kwds={'groups': df.w}", "cov_type='HC2'", "cov_type='HC1', use_t=False"):
        with pytest.raises(ValueError, match=re.escape(f"not “{rest}”")):
            fit(data, f"smf.ols('y ~ a', df).fit({rest})")


def test_statsmodels_habits_get_a_short_answer(data):
    with pytest.raises(TypeError, match=r"^The data comes first.{,60}$"):
        fit("y ~ a", data)
    with pytest.raises(TypeError, match=r"names are: errors\.$"):
        fit(data, "y ~ a", cov_type="HC3")


@pytest.mark.parametrize("slips", [[7], [7, 30]])
def test_far_rows_are_told_by_name_with_their_actual_and_fitted_values(data, slips):
    data = data.assign(y=np.exp(data.a / 9 + data.w / 9), name=[f"p{k}" for k in range(80)])
    data.loc[slips, ["a", "y"]] = 0.0, 0.5
    peer = np.exp(smf.ols("np.log(y) ~ a", data).fit().fittedvalues)
    problems = fit(data[["name", "a", "y"]], "log(y) ~ a", diagnostics=True).to_dict()["problems"]
    (message,) = (problem["message"] for problem in problems if problem["code"] == "odd_row")
    for row in slips:
        assert re.search(rf"Row {row + 1} \(name p{row}\).* 0\.5, .* {peer[row]:.2f}\.", message)
