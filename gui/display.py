"""Finds or starts a display before Qt is imported: without one, Qt aborts the process and nothing can catch that."""

import ctypes
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from engine.problems import Refusal
from engine.text.translation import _

LIBRARIES = Path(__file__).with_name("libraries.txt")
SERVERLESS_PLATFORMS = {"offscreen", "minimal", "minimalegl", "vnc", "linuxfb", "eglfs", "vkkhrdisplay"}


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


@contextmanager
def any_display(or_none: bool = False) -> Iterator[None]:
    """Provide the present display if it works, or else a virtual one, which ends when Qt lets go of it.

    With `or_none`, a machine that has no Xvfb gets Qt's offscreen platform, which draws all but OpenGL.
    """
    if _has_display():
        yield
    elif or_none and not shutil.which("Xvfb"):
        _require_packages("offscreen")
        with _environment(QT_QPA_PLATFORM="offscreen"):
            yield
    elif "xcb" in _platforms():
        with _virtual_display():
            yield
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
        # The connection stays open: a server that loses its last client resets, and may turn Qt away meanwhile.
        return _connect_to_x() is not None
    if platform in SERVERLESS_PLATFORMS or (platform.startswith("wayland") and _wayland_answers()):
        _require_packages(platform)
        return True
    return False


def _require_packages(platform: str, *, xvfb: bool = False) -> None:
    rows = [line.split() for line in LIBRARIES.read_text("utf-8").splitlines() if not line.startswith("#")]
    missing = {library: package for library, package, use in rows if use in ("all", platform) and not _loads(library)}
    if xvfb and not shutil.which("Xvfb"):
        missing["Xvfb"] = "xvfb"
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


def _connect_to_x() -> ctypes.c_void_p | None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return None if xcb.xcb_connection_has_error(connection) else connection


def _wayland_answers() -> bool:
    if not (_loads("libwayland-client.so.0") and _loads("libwayland-cursor.so.0")):
        return False
    wayland = ctypes.CDLL("libwayland-client.so.0")
    wayland.wl_display_connect.restype = ctypes.c_void_p
    if connection := ctypes.c_void_p(wayland.wl_display_connect(None)):
        wayland.wl_display_disconnect(connection)
    return bool(connection)


@contextmanager
def _virtual_display() -> Iterator[None]:
    """Qt exits with an error if its server goes first, so Xvfb is never stopped from here.

    With -terminate it ends by itself after its last client, even if this process is killed.
    """
    _require_packages("xcb", xvfb=True)
    with tempfile.NamedTemporaryFile(prefix="planefit-", buffering=0) as authority:
        authority.write(_new_authority())
        server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-terminate", "-auth", authority.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,  # Ctrl+C must not reach the server before Qt has closed.
        )
        assert server.stdout is not None
        with server.stdout:
            number = server.stdout.readline().strip()
        threading.Thread(target=server.wait, daemon=True).start()
        with _environment(DISPLAY=f":{number}", XAUTHORITY=authority.name, QT_QPA_PLATFORM="xcb"):
            connection = _connect_to_x() if number.isdecimal() else None
            if connection is None:
                server.terminate()
                message = _("The virtual display did not start. Run “xvfb-run -e /dev/stderr true” to see why.")
                raise Refusal("no_display", message)
            try:
                yield
            finally:
                ctypes.CDLL("libxcb.so.1").xcb_disconnect(connection)


def _new_authority() -> bytes:
    """An Xauthority record for any address and display. Without one, other users could read the screen."""
    fields = [b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16)]
    return b"\xff\xff" + b"".join(struct.pack(">H", len(field)) + field for field in fields)


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
