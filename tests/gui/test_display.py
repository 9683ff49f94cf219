"""Each case runs in a process of its own, since what is at stake is whether that process survives."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display")

ROOT = Path(__file__).parents[2]
DISPLAY_VARIABLES = {"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM"}
PRELUDE = """
import os, pathlib, sys
from gui import display
sys.excepthook = lambda kind, error, trace: print(kind.__name__, error)
"""
REQUIRE = "display.require_display(); print('PySide6' in sys.modules)"
ANY = "display.provide_display(); print(os.environ.get('DISPLAY'))"
SERVER_PID = """
import psutil
display.provide_display()
print(*(child.pid for child in psutil.Process().children(recursive=True) if child.name() == "Xvfb"), flush=True)
"""


def start(code, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in DISPLAY_VARIABLES}
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + code],
        cwd=ROOT,
        env=environment | {"LANGUAGE": "en"} | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def output_of(code, **variables):
    return start(code, **variables).communicate(timeout=60)[0].strip()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def server():
    """An X server whose number is too high for another to take once it has ended."""
    number = 2000 + os.getpid() % 50_000
    command = ["Xvfb", f":{number}", "-displayfd", "1", "-screen", "0", "64x64x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) == number
        process.display = f"unix/:{number}"
        yield process
        process.terminate()


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": ""}, {"QT_QPA_PLATFORM": "xcb"}])
def test_no_display_points_to_what_works_without_one(variables):
    output = output_of(REQUIRE, **variables)
    assert output.startswith("Refusal")
    assert "planefit fit" in output
    assert "--screenshot" in output


def test_a_working_display_is_used_and_qt_is_not_imported(server):
    assert output_of(REQUIRE, DISPLAY=server.display) == "False"
    assert output_of(ANY, DISPLAY=server.display) == server.display


def test_a_display_that_has_ended_is_refused_for_a_window_and_replaced_for_a_picture(server):
    server.terminate()
    server.wait()
    assert f"“{server.display}” does not answer" in output_of(REQUIRE, DISPLAY=server.display)
    assert output_of(ANY, DISPLAY=server.display).startswith(":")


@pytest.mark.parametrize("platform", ["offscreen", "offscreen:configfile=screens.json", "xcb;offscreen"])
def test_a_chosen_platform_is_respected(platform):
    assert output_of(REQUIRE + "\n" + ANY, QT_QPA_PLATFORM=platform).split() == ["False", "None"]


def test_an_unknown_platform_is_named():
    assert "Refusal QT_QPA_PLATFORM asks for “xbc”" in output_of(ANY, QT_QPA_PLATFORM="xbc")


def test_wayland_counts_only_while_it_answers():
    from gui.display import _loads

    if not _loads("libwayland-cursor.so.0"):
        pytest.skip("Wayland's libraries are not installed")
    with tempfile.TemporaryDirectory() as folder:
        variables = {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "wayland-0"}
        with socket.socket(socket.AF_UNIX) as compositor:
            compositor.bind(f"{folder}/wayland-0")
            compositor.listen()
            assert output_of(REQUIRE, **variables) == "False"
        assert "no display" in output_of(REQUIRE, **variables)
        assert "“wayland”" in output_of(ANY, QT_QPA_PLATFORM="wayland", **variables)


def test_missing_libraries_are_named_with_their_packages(server, tmp_path):
    libraries = tmp_path / "libraries.txt"
    libraries.write_text("libc.so.6 libc6 all\nlibabsent.so.1 libabsent1 xcb\n")
    lacking = f"display.LIBRARIES = pathlib.Path({str(libraries)!r})\n"
    assert "apt-get install libabsent1\n" in output_of(lacking + REQUIRE, DISPLAY=server.display)
    assert "apt-get install libabsent1\n" in output_of(lacking + ANY)
    assert output_of(lacking + REQUIRE, QT_QPA_PLATFORM="offscreen") == "False"


def test_a_missing_or_broken_xvfb_is_explained(tmp_path):
    assert "apt-get install xvfb xauth\n" in output_of(ANY, PATH=str(tmp_path))
    (tmp_path / "Xvfb").symlink_to(shutil.which("false"))
    assert "Refusal The virtual display did not start" in output_of(ANY, PATH=f"{tmp_path}:{os.environ['PATH']}")


def test_a_report_does_without_xvfb(tmp_path):
    code = "display.provide_display(or_none=True); print(os.environ['QT_QPA_PLATFORM'])"
    assert output_of(code, PATH=str(tmp_path)) == "offscreen"


def test_opengl_draws_on_the_virtual_display_and_the_process_ends_cleanly(qtbot):
    process = start(f"""
{SERVER_PID}
from PySide6.QtWidgets import QApplication
from pyqtgraph.opengl import GLViewWidget
app = QApplication([])
view = GLViewWidget()
view.setBackgroundColor("#336699")
view.show()
print(view.grabFramebuffer().pixelColor(5, 5).name())
print(app.primaryScreen().size().width(), app.primaryScreen().size().height(), app.primaryScreen().depth())
view.repaint()
app.processEvents()
""")
    pid, *seen = process.communicate(timeout=60)[0].splitlines()
    assert seen == ["#336699", "1600 1000 24"]
    assert process.returncode == 0
    qtbot.waitUntil(lambda: has_ended(int(pid)), timeout=20_000)


def test_the_virtual_display_is_private_and_does_not_outlive_a_killed_process(qtbot, tmp_path):
    code = SERVER_PID + "print(os.environ['DISPLAY'], flush=True); input()"
    (folder := tmp_path / "temporary").mkdir()
    with start(code, TMPDIR=str(folder)) as process:
        pid, name = int(process.stdout.readline()), process.stdout.readline().strip()
        assert "does not answer" in output_of(REQUIRE, DISPLAY=name)
        assert not has_ended(pid)
        process.kill()
    qtbot.waitUntil(lambda: has_ended(pid) and not any(folder.iterdir()), timeout=20_000)
