"""Putting this installation in a Linux desktop's applications menu."""

import re
import sys
from pathlib import Path

from engine.atomic_write import replacing
from resources import FOLDER


def install_desktop_entry(data_home: Path) -> Path:
    command = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, str(FOLDER.parent / "main.py")]
    entry = (FOLDER / "planefit.desktop").read_text("utf-8")
    entry = entry.replace("Exec=planefit", "Exec=" + " ".join(map(_quoted, command)))
    entry = entry.replace("Icon=planefit", f"Icon={FOLDER / 'icon.svg'}")
    path = data_home / "applications" / "planefit.desktop"
    with replacing(path, make_folder=True) as file:
        file.write(entry.encode())
    return path


def _quoted(argument: str) -> str:
    """The specification escapes twice: once inside the quotes, and once for the value as a whole."""
    return '"{}"'.format(re.sub(r'(["`$\\])', r"\\\1", argument).replace("\\", "\\\\").replace("%", "%%"))
