import errno
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine import fit, read_table
from engine.analysis.analysis import analyse
from engine.data import limits
from engine.data.column import as_texts
from engine.data.parse.cells import parse_column
from engine.data.table import Table
from engine.data.write.files import write_csv, write_npz, write_xlsx
from engine.descent.settings import DescentSettings
from engine.model.spec import Feature, ModelSpec
from engine.output.exports.fitted_table import fitted_table
from engine.problems import Refusal
from engine.project.archive import VERSION, save_project
from engine.project.edits import SetExcluded
from engine.project.open import open_file
from engine.project.project import Project
from engine.project.reload import reloaded
from engine.project.shape_edits import compute, keep_only, rename

VERSION_1 = Path(__file__).parent / "version_1.planefit"
cells = st.one_of(
    st.sampled_from(["", "007", "¥1,200", "15%", "1,5", "2024/4/1", "=1+1", "東京"]),
    st.floats().map(repr),
    st.text(max_size=4),
)


def typed_table(**columns):
    return Table.of(parse_column(name, as_texts(texts)) for name, texts in columns.items())


def contents(project):
    table = project.table
    columns = [
        (c.id, c.name, c.kind, c.convention, c.role, c.doubt, c.formula, c.values.tobytes(), c.texts().to_list())
        for c in table.columns
    ]
    return columns, table.row_ids.tolist(), table.excluded.tolist(), table.filter, project.model, project.descent


def edited(project, *makers):
    for make in makers:
        project = make(project.table).apply(project)[0]
    return project


@given(
    st.lists(st.tuples(cells, cells, st.booleans()), max_size=6), st.text(min_size=1, max_size=5), st.floats(1e-9, 9)
)
def test_save_then_open_is_the_identity(tmp_path_factory, rows, name, alpha):
    table = Table.of(parse_column(name + suffix, as_texts([row[k] for row in rows])) for k, suffix in enumerate("ab"))
    table = replace(table, excluded=np.array([row[2] for row in rows], bool), filter=name)
    project = Project(table, ModelSpec(1, (Feature(0, 2, True, name),), False), DescentSettings(alpha=alpha))
    save_project(path := tmp_path_factory.getbasetemp() / "a.planefit", project, view={"a": [1, name]})
    opened = open_file(path)
    assert (contents(opened.project), opened.view) == (contents(project), {"a": [1, name]})


def test_a_version_1_project_opens_whole():
    project = open_file(VERSION_1).project
    table = project.table
    assert table.names == ["店番", "日付", "広告費", "売上", "倍"]
    assert [column.text(0) for column in table.columns] == ["007", "令和6年4月1日", "¥1,000", "12", "2000"]
    assert (table.named("倍").formula, table.named("広告費").text(5)) == ("広告費 * 2", "6o00")
    assert table.active.tolist() == [True, True, True, False, False, True]
    assert project.descent == DescentSettings(scaling="range", alpha=0.3)
    assert analyse(table, project.model).estimates == approx([10, 0.001])


def with_manifest(path, **changes):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("manifest.json", json.dumps(json.loads(old.read("manifest.json")) | changes))
        new.writestr("table.parquet", old.read("table.parquet"))
    return path


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": VERSION + 1, "columns": "another shape"}, "newer Planefit"),
        ({"model": {"target": 99}}, "damaged"),
        ({"descent": {"alpha": -1}}, "damaged"),
        ({"descent": {"method": "guessing"}}, "damaged"),
        ({"columns": [{"id": 0}]}, "damaged"),
    ],
)
def test_newer_and_damaged_projects_are_refused(tmp_path, changes, words):
    with pytest.raises(Refusal, match=words):
        open_file(with_manifest(tmp_path / "a.planefit", **changes))


def test_a_cut_off_project_is_refused(tmp_path):
    (path := tmp_path / "a.planefit").write_bytes(VERSION_1.read_bytes()[:900])
    with pytest.raises(Refusal, match="damaged"):
        open_file(path)


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 100), ("MOST_ROWS", 3)])
def test_a_project_past_the_limits_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Refusal, match="opens up to"):
        open_file(VERSION_1)


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "a.planefit").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space"):
        save_project(path, open_file(VERSION_1).project)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_kill_in_mid_save_leaves_the_old_project(tmp_path):
    (path := tmp_path / "a.planefit").write_bytes(VERSION_1.read_bytes())
    script = """if True:
        import sys, pathlib, engine.project.archive as archive
        project = archive.load_project(pathlib.Path(sys.argv[1])).project
        archive.write_cells = lambda table, file: (file.write(bytes(99_999)), print(flush=True), input())
        archive.save_project(pathlib.Path(sys.argv[1]), project)
    """
    with subprocess.Popen(
        [sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as saving:
        assert saving.stdout.readline()
        saving.kill()
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_project_finds_its_source_after_the_folder_moves(tmp_path):
    (folder := tmp_path / "before").mkdir()
    (folder / "data.csv").write_text("x,y\n1,2\n2,5\n")
    opened = open_file(folder / "data.csv")
    save_project(folder / "a.planefit", opened.project, opened.source)
    assert b"before" not in (folder / "a.planefit").read_bytes()
    source = open_file(folder.rename(tmp_path / "after") / "a.planefit").source
    assert (source.path, source.has_changed) == (tmp_path / "after" / "data.csv", False)


def test_reloading_keeps_the_work(tmp_path):
    (path := tmp_path / "data.csv").write_text("x,old,y\n1,0,5\n2,1,8\n3,0,99\n4,2,14\n")
    opened = open_file(path)
    project = edited(
        opened.project,
        lambda table: rename(table, table.named("x"), "width"),
        lambda table: compute(table, None, "twice", "width * 2"),
        lambda table: keep_only(table, "width < 9"),
        lambda table: SetExcluded(np.array([2]), True),
    )
    path.write_text("y,x\n2,0\n5,1\n8,2\n99,3\n14,4\n0,10\n")
    project, _source, problems = reloaded(project, opened.source)
    assert project.table.named("twice").values.tolist() == [0, 2, 4, 6, 8, 20]
    assert project.table.active.tolist() == [True, True, True, False, True, False]
    assert analyse(project.table, project.model).estimates == approx([2, 3])
    assert problems[0].columns == ("old",)


@pytest.fixture
def awkward():
    columns = {"=1+1": ["=2+2", "@x", "'=y", "-"], "日付": ["2024/4/1", "2024/4/2", "", "2024/4/9"]}
    return typed_table(**columns, 広告費=["¥1,000", "▲2,000", "¥3,000", "¥4,000"], 売上=["12", "6", "16", ""])


@pytest.mark.parametrize(("suffix", "write"), [(".csv", write_csv), (".xlsx", write_xlsx), (".npz", write_npz)])
def test_an_export_opens_again_as_the_same_data_and_model(tmp_path, awkward, suffix, write):
    write(fitted_table(fit(awkward)), path := tmp_path / f"a{suffix}")
    table = read_table(path)
    assert table.names[:4] == awkward.names
    assert table.columns[0].texts().to_list()[:3] == ["=2+2", "@x", "'=y"]
    assert table.columns[1].values == approx([45383, 45384, np.nan, 45391], nan_ok=True)
    assert table.named("fitted (Planefit)").values == approx([12, 6, 16, 18])
    assert fit(table).estimates == approx([10, 0.002])


def test_exported_text_is_no_formula_to_a_spreadsheet(tmp_path, awkward):
    write_xlsx(awkward.columns, tmp_path / "a.xlsx")
    header, first, *_rest = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in (header[0], first[0])] == [("=1+1", "s"), ("=2+2", "s")]
    assert first[1].value.isoformat() == "2024-04-01T00:00:00"
    write_csv(awkward.columns, tmp_path / "a.csv")
    expected = "\ufeff'=1+1,日付,広告費,売上\r\n'=2+2,2024-04-01,1000,12\r\n'@x,2024-04-02,-2000,6\r\n"
    assert (tmp_path / "a.csv").read_bytes().startswith(expected.encode())
