import json
import os
import subprocess
import sys

import pytest
from pytest import approx

import main


@pytest.fixture
def planefit(tmp_path, monkeypatch, capsys):
    def run(text, command, *options):
        (path := tmp_path / "data.csv").write_text(text, "utf-8")
        monkeypatch.setattr(sys, "argv", ["planefit", command, str(path), *options])
        status, (out, err) = main.main(), capsys.readouterr()
        return status, json.loads(out, parse_constant=pytest.fail) if out and "--json" in options else out, err

    return run


LINE = "shop,x,y\nA,1,5\nB,2,8\nC,4,14\nD,6,\n"


def test_fit_gives_terms_predictions_and_what_it_passed_over(planefit):
    status, record, _err = planefit(LINE, "fit", "--json")
    assert status == 0
    assert {term["name"]: term["estimate"] for term in record["terms"]} == approx({"intercept": 2, "x": 3})
    assert [(row["row"], row["value"]) for row in record["predictions"]] == [(4, approx(20))]
    assert (record["descent"], record["passed_over"][0]["name"]) == (None, "shop")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the arguments' encoding does not follow the locale.")
def test_names_are_understood_under_an_ascii_locale(tmp_path):
    (path := tmp_path / "店.csv").write_text("売上,店,客\n3,1,1\n5,2,2\n9,1,4\n11,2,5\n", "utf-8")
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = ["--target", "売上", "--features", "客", "店", "--text", "店", "--reference", "店", "2", "--json"]
    printed = subprocess.check_output([sys.executable, main.__file__, "fit", path, *options], env=ascii_only)
    assert [term["name"] for term in json.loads(printed)["terms"]] == ["intercept", "客", "店[1]"]


def test_describe_counts_values(planefit):
    _status, record, _err = planefit(LINE, "describe", "--json")
    assert record["columns"][2] == {
        "name": "y",
        "type": "number",
        "count": 3,
        "missing": 1,
        "mean": 9,
        "min": 5,
        "max": 14,
    }
    assert record["columns"][0]["mean"] is None


def test_divergence_prints_its_record_and_fails(planefit):
    status, record, err = planefit(LINE, "fit", "--json", "--method", "batch", "--alpha", "3")
    assert (status, record["descent"]["status"]) == (1, "diverged")
    assert record["predictions"][0]["value"] is None
    assert "under 2" in err


def test_a_short_run_succeeds_and_says_so(planefit):
    status, record, _err = planefit(LINE, "fit", "--json", "--method", "batch", "--alpha", "0.01", "--steps", "5")
    assert (status, record["problems"][-1]["code"]) == (0, "not_converged")
    assert record["terms"][1]["p"] is record["predictions"][0]["low"] is record["anova"] is None


def test_an_unknown_column_is_named_with_the_nearest(planefit):
    status, _out, err = planefit("area,price\n1,2\n2,5\n", "fit", "--target", "prise")
    assert status == 1
    assert "“prise”" in err
    assert "price, area" in err


@pytest.mark.parametrize("options", [("--alpha", "0"), ("--alpha", "nan"), ("--steps", "1.5"), ("--steps", "inf")])
def test_wrong_usage_exits_with_2(planefit, options):
    with pytest.raises(SystemExit, match="2"):
        planefit(LINE, "fit", *options)


def test_wide_characters_are_aligned(planefit):
    _status, out, _err = planefit("広告費,y\n1,2\n2,5\n", "describe")
    header, first, second = out.splitlines()[2:5]
    assert header.index("type") == second.index("number") == first.index("number") + 3


def test_fit_loads_no_qt_and_writes_utf8_in_any_locale(tmp_path):
    (path := tmp_path / "data.csv").write_text("広告費,売上\n1,2\n2,5\n3,7\n", "utf-8")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", main.__file__, "fit", path, "--json"],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii", "DISPLAY": ""},
        check=True,
    )
    assert json.loads(done.stdout.decode())["target"] == "売上"
    assert b"PySide6" not in done.stderr


@pytest.mark.parametrize(
    ("options", "key", "title"),
    [
        (["--diagnostics"], "diagnostics", "Durbin–Watson"),
        (["--compare", "features", "--folds", "loo"], "comparison", "leave-one-out RMSE"),
        (["--penalty", "lasso", "--path"], "path", "Coefficient path"),
        (["--text", "z", "--features", "x", "z", "--reference", "z", "1"], "references", "measured from “1”"),
    ],
)
def test_deeper_statistics_are_printed_both_ways(planefit, options, key, title):
    text = "x,z,y\n" + "".join(f"{k},{k % 2},{k + k * k % 7}\n" for k in range(12))
    assert planefit(text, "fit", "--json", *options)[1][key]
    assert title in planefit(text, "fit", *options)[1]
