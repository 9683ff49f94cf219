"""A file that another program holds open, as Excel does on Windows."""

import ctypes
import errno
import io
import os
import sys
from contextlib import contextmanager

import pytest

import main
from engine.lessons.lesson import read_lesson
from engine.problems import Refusal
from engine.project.archive import save_project
from engine.project.open import open_file
from engine.project.write_back import write_back

CLOSE_IT = "Close it in the other program"
TABLE = b"x,y\n1,3\n2,5\n3,8\n4,\n"


@pytest.fixture
def held():
    """Windows really holds the file. Elsewhere the calls fail as they do on a share whose file is held."""

    @contextmanager
    def on_windows(path, readable=False):
        read_and_write, open_existing = 0xC0000000, 3
        handle = ctypes.windll.kernel32.CreateFileW(
            str(path), read_and_write, int(readable), None, open_existing, 0, None
        )
        assert handle != -1
        try:
            yield
        finally:
            ctypes.windll.kernel32.CloseHandle(handle)

    @contextmanager
    def on_a_share(path, readable=False):
        def refusing(call):
            def unless_held(*arguments, **options):
                if str(path) in map(str, arguments):
                    raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
                return call(*arguments, **options)

            return unless_held

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "replace", refusing(os.replace))
            if not readable:
                patch.setattr(io, "open", refusing(io.open))
            yield

    return on_windows if sys.platform == "win32" else on_a_share


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "売上.csv").write_bytes(TABLE)
    return path


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.csv", open_file), ("売上.xlsx", open_file), ("a.planefit", open_file), ("a.toml", read_lesson)],
)
def test_reading_says_to_close_it(held, tmp_path, name, read):
    (path := tmp_path / name).write_bytes(TABLE)
    with held(path), pytest.raises(Refusal, match=f"{name}.*{CLOSE_IT}"):
        read(path)


@pytest.mark.parametrize("readable", [True, False])
def test_saving_says_to_close_it_loses_nothing_and_works_once_it_is_closed(held, path, readable):
    opened = open_file(path)
    for save in (lambda: write_back(opened.project, opened), lambda: save_project(path, opened.project, None, {})):
        with held(path, readable), pytest.raises(Refusal, match=CLOSE_IT):
            save()
        assert [file.read_bytes() for file in path.parent.iterdir()] == [TABLE]
    assert write_back(opened.project, opened).path == path


def test_the_command_line_reads_what_is_shared_and_names_the_output_that_is_held(held, path, monkeypatch, capsys):
    (output := path.with_name("予測.xlsx")).write_bytes(b"old")
    monkeypatch.setattr(sys, "argv", ["planefit", "fit", str(path), "--output", str(output)])
    with held(path, readable=True), held(output, readable=True):
        assert main.main() == 1
    message = capsys.readouterr().err
    assert "予測.xlsx" in message and CLOSE_IT in message
    assert output.read_bytes() == b"old"


def test_a_lack_of_permission_is_still_called_that(path, monkeypatch):
    opened = open_file(path)
    monkeypatch.setattr(os, "access", lambda *_arguments: False)
    with pytest.raises(Refusal, match="Permission denied"):
        write_back(opened.project, opened)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_save_outlasts_a_program_that_looks_at_the_file_for_a_moment(path, monkeypatch):
    opened = open_file(path)
    with path.open("rb") as looking:
        monkeypatch.setattr("time.sleep", lambda _seconds: looking.close())
        assert write_back(opened.project, opened).path == path
        assert looking.closed
