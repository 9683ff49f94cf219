import json

import pytest

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.data.read.formats import read_text
from engine.problems import Refusal
from engine.project.cell_edits import type_cell
from engine.project.open import open_file
from engine.project.project import Project
from engine.project.reshape_edits import fill_blanks, reshape
from engine.project.shape_edits import add_rows
from engine.project.write_back import write_back
from engine.python.interface import fit, read

WIDE = "item,2021,2022,2023,2024\nads,1,3,2,5\nsales,12,32,22,\n"


@pytest.fixture
def wide(tmp_path):
    (path := tmp_path / "shop.csv").write_text(WIDE)
    return path


def test_the_command_line_fits_the_new_tables_default_model(wide, capfd):
    run_command(*parse_arguments(["fit", str(wide), "--reshape", "transpose", "--json"]))
    answer = json.loads(capfd.readouterr().out)
    assert (answer["target"], answer["predictions"][0]["value"]) == ("sales", pytest.approx(52))
    assert "periods_across" not in [problem["code"] for problem in answer["problems"]]


def test_python_reshapes_files_frames_and_tables(wide):
    frame = {"item": ["ads", "sales"], 2021: [1, 12], 2022: [3, 32], 2023: [2, 22]}
    assert "periods_across" in [problem["code"] for problem in read(frame).to_dict()["problems"]]
    for data in (wide, frame, read(wide)):
        assert fit(data, reshape="transpose").estimates == pytest.approx([2, 10])
    with pytest.raises(ValueError, match="reshape"):
        read(wide, reshape="melt")


@pytest.mark.parametrize("afresh", [False, True])
def test_a_reshaped_table_is_never_written_over_its_source(wide, afresh):
    opened = open_file(wide)
    project = reshape(opened.project.table)[0].apply(opened.project)[0]
    with pytest.raises(Refusal, match="reshaped"):
        write_back(project, opened, afresh)
    assert wide.read_text("utf-8") == WIDE


def test_months_under_one_year_keep_their_text_when_saved(tmp_path):
    (path := tmp_path / "shop.csv").write_text("年月,売上\n2022年11月,5\n12月,9\n1月,4\n", "utf-8")
    opened = open_file(path)
    write_back(type_cell(opened.project.table.columns[1], 1, "8").apply(opened.project)[0], opened)
    assert path.read_text("utf-8") == "年月,売上\n2022年11月,5\n12月,8\n1月,4\n"


def test_filling_leaves_leading_blanks_missing_words_and_empty_rows():
    project = Project(read_text("x,y\n,1\n2,2\n,3\nNA,4\n").table)
    project = add_rows(project.table, 4).apply(project)[0]
    filled = fill_blanks(project.table, [0]).apply(project)[0].table
    assert filled.columns[0].listed() == ["", "2", "2", "NA", ""]
    with pytest.raises(Refusal, match="no blank cell"):
        fill_blanks(filled, [0, 1])
