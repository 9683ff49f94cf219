"""An option takes effect, on a project as on a data file, or is refused."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import main
from engine.cli.arguments import parse_arguments
from engine.from_options import opened_with, requested_outcome
from engine.problems import Refusal
from engine.project.archive import save_project
from engine.project.open import open_file
from engine.text.option_names import wording_for
from engine.text.translation import language


@pytest.fixture
def files(tmp_path):
    (data := tmp_path / "a.csv").write_text("x,w,y\n1,1,3\n2,4,4\n3,2,8\n4,1,9\n5,3,10\n")
    save_project(project := tmp_path / "a.planefit", open_file(data).project)
    return data, project


def fitted(path, *arguments):
    options = parse_arguments(["fit", str(path), *arguments])[1]
    return requested_outcome(opened_with(options), options).analysis


def test_weights_stop_being_a_feature_of_a_project_unless_named_as_one(files):
    assert fitted(files[1], "--weights", "w").estimates == approx(
        np.polyfit([1, 2, 3, 4, 5], [3, 4, 8, 9, 10], 1, w=np.sqrt([1, 4, 2, 1, 3]))[::-1]
    )
    assert len(fitted(files[1], "--weights", "w", "--features", "x", "w").estimates) == 3


@pytest.mark.parametrize("zero", ["0", "0.00", "0e0", ".0"])
def test_zero_is_accepted_however_it_is_written(zero):
    options = parse_arguments(["fit", "a.csv", "--strength", zero, "--momentum", zero])[1]
    assert options["strength"] == options["momentum"] == 0


@pytest.mark.parametrize("arguments", [("--folds", "5"), ("--text", "w"), ("--sheet", "other")])
@wording_for("command line")
def test_an_option_that_could_do_nothing_is_refused(files, arguments):
    with pytest.raises(Refusal, match=arguments[0]):
        fitted(files[1], *arguments)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
def test_a_report_has_the_path_that_was_asked_for(files, tmp_path):
    options = ["--penalty", "ridge", "--path", "--output", tmp_path / "a.html"]
    environment = os.environ | {"DISPLAY": "", "PATH": ""}
    subprocess.run([sys.executable, main.__file__, "report", files[0], *options], env=environment, check=True)
    table = (tmp_path / "a.html").read_text("utf-8").split("Coefficient path")[1].split("</table>")[0]
    assert re.findall(r"<th [^>]*>(.*?)<", table) == ["λ", "validated RMSE", "intercept", "x", "w"]
    assert table.count("<tr>") > 20


@pytest.mark.parametrize(("given", "separator"), [(":", ":"), ("tab", "\t"), ("\\t", "\t")])
def test_a_named_separator_wins_over_the_one_that_would_be_found(tmp_path, given, separator):
    (path := tmp_path / "a.txt").write_text("x;a y;b\n1 3\n2 5\n3 7\n".replace(" ", separator))
    analysis = fitted(path, "--separator", given)
    assert analysis.table.names == ["x;a", "y;b"]
    assert analysis.estimates == approx([1, 2])


@pytest.mark.parametrize(("arguments", "wanted"), [(("--lang", "ja"), "ja"), (("--lag", "2"), "en")])
def test_the_language_may_be_abbreviated_like_any_option(arguments, wanted):
    parse_arguments(["fit", "a.csv", *arguments])
    assert language() == wanted
