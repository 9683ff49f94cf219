import errno
import os
import stat
import struct
import subprocess
import sys

import pytest
from polars.exceptions import PanicException

import main
from engine.atomic_write import remove_abandoned_drafts, replacing
from engine.problems import Refusal


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    return path


def write(path):
    with replacing(path) as file:
        file.write(b"new")


def refuse(*_arguments, **_options):
    raise OSError(errno.EPERM, "Operation not permitted")


@pytest.fixture
def group(path):
    """The file belongs to a group other than the user's first."""
    if sys.platform == "win32":
        pytest.skip("files have no group on Windows")
    groups = {4242} if os.geteuid() == 0 else set(os.getgroups()) - {path.stat().st_gid}
    if not groups:
        pytest.skip("the user is in one group only")
    os.chown(path, -1, min(groups))
    path.chmod(0o664)
    return min(groups)


def test_the_group_and_permissions_stay(path, group):
    write(path)
    assert (path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (group, 0o664)


def test_another_group_gains_nothing(path, group, monkeypatch):
    monkeypatch.setattr(os, "chown", refuse)
    write(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o644


def test_an_access_list_stays(path):
    entries = [(1, 6, -1), (2, 6, 4242), (4, 0, -1), (16, 6, -1), (32, 0, -1)]  # One more user may read and write.
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, "system.posix_acl_access", access)
    except (AttributeError, OSError):
        pytest.skip("the file system has no access lists")
    write(path)
    assert os.getxattr(path, "system.posix_acl_access") == access


@pytest.mark.skipif(sys.platform == "win32", reason="these calls are Unix's")
def test_a_share_without_chmod_chown_or_locks_takes_a_second_save(path, monkeypatch):
    for name in ("os.chmod", "os.chown", "fcntl.flock"):
        monkeypatch.setattr(name, refuse)
    write(path)
    assert path.read_text("utf-8") == "new"


def test_the_draft_of_a_killed_save_goes_at_the_next(path):
    script = """if True:
        import os, pathlib, sys
        from engine.atomic_write import replacing
        with replacing(pathlib.Path(sys.argv[1])):
            os.kill(os.getpid(), 9)
    """
    subprocess.run([sys.executable, "-c", script, path], check=False)
    assert (len(list(path.parent.iterdir())), path.read_text("utf-8")) == (2, "old")
    write(path)
    assert list(path.parent.iterdir()) == [path]


def test_drafts_in_use_and_other_programs_files_stay(path):
    abandoned, foreign = path.with_name(".b.csv.0123abcd.planefit.tmp"), path.with_name(".b.csv.0123abcd.tmp")
    for old in (abandoned, foreign):
        old.touch()
        os.utime(old, (0, 0))
    with replacing(path) as file:
        remove_abandoned_drafts(path)
        file.write(b"new")
    assert (set(path.parent.iterdir()), path.read_text("utf-8")) == ({path, foreign}, "new")


def test_a_panic_in_mid_write_is_a_failed_save(path):
    with pytest.raises(Refusal, match="could not be written: capacity"), replacing(path):
        raise PanicException("capacity overflow")
    assert (list(path.parent.iterdir()), path.read_text("utf-8")) == ([path], "old")


def test_a_panic_ends_a_command_without_a_traceback(path, monkeypatch, capsys):
    def panic(_options):
        raise PanicException("capacity overflow")

    monkeypatch.setattr("engine.cli.commands.opened_with", panic)
    monkeypatch.setattr(sys, "argv", ["planefit", "fit", str(path)])
    assert main.main() == 1
    assert capsys.readouterr().err == "planefit: Something went wrong inside Planefit: capacity overflow\n"
