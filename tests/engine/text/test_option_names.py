"""A message names an option in the way of the interface that shows it."""

import polars as pl
import pyreadstat
import pytest

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.project.open import open_file
from engine.python.interface import fit, read

WIDE = "item,2021,2022,2023,2024\nads,1,3,2,5\nsales,12,32,22,\n"


@pytest.mark.parametrize(
    ("text", "flag", "keyword"),
    [
        (WIDE, "(--reshape transpose).", '(reshape="transpose").'),
        ("a;b\n1.234;2\n5.678;3\n2.345;7\n", "(--decimal . or --decimal ,).", '(decimal="." or decimal=",").'),
    ],
)
def test_each_interface_has_its_own_spelling(tmp_path, capfd, text, flag, keyword):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    run_command(*parse_arguments(["describe", str(path)]))
    assert flag in capfd.readouterr().out
    assert keyword in repr(read(path))
    messages = [problem.message for problem in open_file(path).problems]
    assert messages and not any("--" in message or "(" in message for message in messages)


def test_a_columns_name_is_left_alone(tmp_path):
    (path := tmp_path / "a.csv").write_text("a (--text x);b\n1.234;2\n5.678;3\n2.345;7\n")
    assert "“a (--text x)”" in open_file(path).problems[0].message
    assert "“a (--text x)”" in repr(read(path))


def test_pythons_errors_name_keywords():
    with pytest.raises(ValueError, match=r"^folds= needs compare=\.$"):
        fit({"x": [1, 2, 4], "y": [2, 5, 3]}, folds=3)


def test_a_file_with_nothing_but_labelled_codes_says_what_to_do(tmp_path):
    labels = {name: {1: "low", 2: "middle", 3: "high"} for name in "xy"}
    frame = pl.DataFrame({"x": [1.0, 3, 2, 3], "y": [1.0, 3, 2, 3]})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels)
    with pytest.raises(ValueError, match="as_stored="):
        fit(path)
    assert fit(path, as_stored=True).estimates == pytest.approx([0, 1])
