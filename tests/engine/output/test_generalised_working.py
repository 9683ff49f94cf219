"""The scripts and the worked step of logistic and Poisson models repeat what descent does. Made-up data."""

import shutil
import subprocess

import numpy as np
import pytest

from engine.descent.methods import METHODS
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.output.math_html import Typesetter
from engine.output.script import write_script
from engine.output.worked_solution import exact_working
from engine.output.worked_step import step_working
from tests.engine.descent.test_generalised import case, cost, each_family


def after_six_steps(analysis, method):
    return Run.begin(analysis.objective("range"), DescentSettings(method, "range", steps=6)).ended()


@each_family
@pytest.mark.parametrize(
    ("method", "penalty"), [*((name, "none") for name in METHODS), ("conjugate", "ridge"), ("nesterov", "lasso")]
)
def test_the_python_script_repeats_the_fit_and_the_steps(family, method, penalty, tmp_path):
    analysis, names = case(family, penalty=penalty)[0], {}
    run = after_six_steps(analysis, method)
    write_script(analysis, run, tmp_path / "model.py")
    exec((tmp_path / "model.py").read_text("utf-8"), names)
    assert names["exact"] == pytest.approx(analysis.fit.coefficients, abs=1e-7)
    assert names["descent"] == pytest.approx(run.fit.coefficients, abs=1e-9)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
@pytest.mark.parametrize(("family", "method"), [("logistic", "conjugate"), ("poisson", "nesterov")])
def test_the_octave_script_does_too(family, method, tmp_path):
    analysis = case(family)[0]
    run = after_six_steps(analysis, method)
    write_script(analysis, run, tmp_path / "model.m")
    lines = subprocess.check_output(["octave-cli", "--norc", tmp_path / "model.m"], text=True, timeout=60).splitlines()
    printed = [float(line.split()[0]) for line in lines if line not in ("exact", "descent")]
    assert printed == pytest.approx([*analysis.fit.coefficients, *run.fit.coefficients], abs=1e-7)


@each_family
@pytest.mark.parametrize("method", METHODS)
def test_the_worked_step_has_the_cost_and_the_next_step(family, method):
    analysis, model = case(family)
    run, write = Run.begin(analysis.objective("standard"), DescentSettings(method)).advance(1)[0], Typesetter(6)
    text = step_working(run, 6)
    assert write.result(cost(model, run.fit.coefficients)) in text
    assert write.number(model.family.fitted(model.exog @ run.fit.coefficients + model.offset)[0]) in text
    assert all(write.result(value) in text for value in run.advance(1)[0].theta)


@each_family
def test_the_worked_solution_has_the_information_matrix(family):
    analysis, model = case(family)
    text = exact_working(analysis.design, analysis.fit, 5)
    assert all(Typesetter(5).number(value) in text for value in np.linalg.inv(model.fit(tol=1e-13).cov_params()).flat)
