"""Made-up data and the bootstrap from the command line and from Python."""

import json

import numpy as np
import pytest
from pytest import approx

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.problems import Refusal
from engine.python.interface import fit, generate


def run(*arguments):
    return run_command(*parse_arguments(list(map(str, arguments))))


def test_a_generated_file_is_bootstrapped_as_in_python(tmp_path, capsys):
    run("generate", path := tmp_path / "a.csv", "--slopes", 3, -2, "--rows", 60)
    assert "made up" in path.read_text("utf-8").splitlines()[0]
    assert "y = 1 + 3·x1 − 2·x2" in capsys.readouterr().out
    run("fit", path, "--bootstrap", 200, "--level", 90, "--json")
    terms = json.loads(capsys.readouterr().out)["bootstrap"]["terms"]
    refits = fit(generate(slopes=[3, -2], rows=60), bootstrap=200).bootstrap_estimates
    assert refits.shape == (200, 3)
    assert [term["high"] for term in terms] == approx(np.percentile(refits, 95, axis=0))


def test_generating_never_overwrites_a_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(Refusal, match="exists already"):
        run("generate", path)
    assert path.read_text("utf-8") == "mine"


def test_a_fit_of_made_up_data_reports_its_samples():
    model = fit(generate(slopes=[0.5], samples=5))
    assert [(term["truth"], term["intervals"]) for term in model.to_dict()["samples"]] == [(1, 5), (0.5, 5)]
    assert "This data is made up" in str(model)


@pytest.mark.parametrize(
    "options", [{"rows": 2}, {"slopes": []}, {"noise": np.nan}, {"outliers": 41}, {"family": "poisson", "cube": 9}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(ValueError, match=r"must be from|too large"):
        generate(**options)


@pytest.mark.parametrize("options", [{"penalty": "ridge", "strength": 1}, {"errors": "newey-west"}])
def test_a_bootstrap_that_would_mislead_is_refused(options):
    with pytest.raises(ValueError, match="bootstrap"):
        fit(generate(), bootstrap=100, **options)
