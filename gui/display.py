"""Finds or starts a display before Qt is imported: without one, Qt aborts the process and nothing can catch that."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from engine.problems import Refusal
from engine.text.translation import _

LIBRARIES = Path(__file__).with_name("libraries.txt")
SERVERLESS_PLATFORMS = {"offscreen", "minimal", "minimalegl", "vnc", "linuxfb", "eglfs", "vkkhrdisplay"}
_XVFB_PACKAGES = {"xvfb-run": "xvfb", "xauth": "xauth"}


def require_display() -> None:
    """Refuse unless a window can be opened, and let Qt find the input method."""
    if not _has_display():
        raise Refusal("no_display", _why_no_display() + "\n" + _ways_without_display())
    os.environ.update(input_method_settings(os.environ))


def input_method_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """PySide6 has no plugin for Fcitx, but Fcitx also answers IBus's, at the portal's address on the session bus."""
    wanted = environment.get("QT_IM_MODULES") or environment.get("QT_IM_MODULE")
    if not wanted and "@im=fcitx" in environment.get("XMODIFIERS", ""):
        wanted = "wayland;fcitx"
    if not wanted or "fcitx" not in wanted:
        return {}
    return {"QT_IM_MODULES": f"{wanted};ibus", "IBUS_USE_PORTAL": "1"}


def provide_display(or_none: bool = False) -> None:
    """Keep the present display if it works, or else start a virtual one, which lasts as long as this process.

    With `or_none`, a machine that has no Xvfb gets Qt's offscreen platform, which draws all but OpenGL.
    """
    if _has_display():
        return
    if or_none and not all(map(shutil.which, _XVFB_PACKAGES)):
        _require_packages("offscreen")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    elif "xcb" in _platforms():
        _require_packages("xcb", _XVFB_PACKAGES)
        _start_virtual_display()
    else:
        raise Refusal("no_display", _why_no_display())


def _why_no_display() -> str:
    if "xcb" not in _platforms():
        return _("QT_QPA_PLATFORM asks for “{name}”, which is not available here. Unset it and try again.").format(
            name=os.environ["QT_QPA_PLATFORM"]
        )
    if name := os.environ.get("DISPLAY"):
        return _("The window cannot open, because the display “{name}” does not answer.").format(name=name)
    return _("The window cannot open, because there is no display.")


def _ways_without_display() -> str:
    return _(
        "These need no display:\n"
        "  planefit fit FILE                       prints the fitted model\n"
        "  planefit FILE --screenshot picture.png  saves a picture of the window"
    )


def _platforms() -> list[str]:
    """The platforms that Qt will try, in its order."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [entry.partition(":")[0].lower() for entry in chosen.split(";")]
    if "WAYLAND_DISPLAY" in os.environ or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        return ["wayland", "xcb"]
    return ["xcb"]


def _has_display() -> bool:
    return sys.platform != "linux" or any(_works(platform) for platform in _platforms())


def _works(platform: str) -> bool:
    if platform == "xcb":
        if not os.environ.get("DISPLAY"):
            return False
        _require_packages(platform)
        return _x_answers()
    if platform in SERVERLESS_PLATFORMS or (platform.startswith("wayland") and _wayland_answers()):
        _require_packages(platform)
        return True
    return False


def _require_packages(platform: str, programs: Mapping[str, str] = {}) -> None:
    rows = [line.split() for line in LIBRARIES.read_text("utf-8").splitlines() if not line.startswith("#")]
    missing = {library: package for library, package, use in rows if use in ("all", platform) and not _loads(library)}
    missing |= {program: package for program, package in programs.items() if not shutil.which(program)}
    if missing:
        message = _(
            "The window needs system software that is not installed: {names}.\n"
            "On Debian or Ubuntu, install it with:\n"
            "  {command}\n"
            "“planefit fit FILE” works without it."
        )
        command = " ".join(["sudo apt-get install", *missing.values()])
        raise Refusal("missing_packages", message.format(names=", ".join(missing), command=command))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_answers() -> bool:
    """The connection stays open: a server that loses its last client resets, and may turn Qt away meanwhile."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def _wayland_answers() -> bool:
    return _loads("libwayland-cursor.so.0") and bool(ctypes.CDLL("libwayland-client.so.0").wl_display_connect(None))


def _start_virtual_display() -> None:
    """Qt exits with an error if its server goes first, so xvfb-run is given a command that waits on a pipe.

    The system closes the pipe when this process ends, even if it is killed, and xvfb-run then stops the server.
    """
    waiting, _never_closed = os.pipe()
    command = ["/bin/sh", "-c", 'echo "$DISPLAY"; echo "$XAUTHORITY"; read -r end']
    runner = subprocess.Popen(
        ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24 -noreset", *command],
        stdin=waiting,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C must not reach the server before Qt has closed.
    )
    os.close(waiting)
    assert runner.stdout is not None
    with runner.stdout as output:
        display, authority = (os.fsdecode(output.readline()).strip() for _line in range(2))
    os.environ.update(DISPLAY=display, XAUTHORITY=authority, QT_QPA_PLATFORM="xcb")
    # Without an address, D-Bus would start a session bus for the new display, and leave it running.
    os.environ.setdefault("DBUS_SESSION_BUS_ADDRESS", "disabled:")
    if not _x_answers():
        message = _("The virtual display did not start. Run “xvfb-run -e /dev/stderr true” to see why.")
        raise Refusal("no_display", message)
