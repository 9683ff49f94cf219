r"""Builds the Windows installer in dist. It needs Windows, Python 3.11 or later, and NSIS 3.

    py scripts\windows\build.py

Arguments go to makensis: /DCOMPRESSOR=zlib is quicker, and gives a larger file.
"""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, LIBRARIES = ROOT / "build", ROOT / "dist" / "planefit" / "_internal"


def find_makensis() -> str:
    """NSIS's own installer does not put it on the path."""
    usual = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual) or sys.exit("Install NSIS 3 first.")


def build_folder() -> None:
    """In an environment of its own, or PyInstaller would follow the libraries' optional imports into the test tools."""
    venv.create(BUILD / "environment", clear=True, with_pip=True)
    python = BUILD / "environment" / "Scripts" / "python.exe"
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", "scripts/pins.txt"]
    subprocess.run([python, "-m", *pip, "--editable", "."], cwd=ROOT, check=True)
    subprocess.run([python, ROOT / "scripts" / "build_folder.py"], check=True)


def gather_licences() -> None:
    """Into one text, which the installer shows and installs."""
    patterns = ("licences/*/*", "*.dist-info/licenses/**/*", "*.dist-info/LICEN*")
    paths = {path: None for pattern in patterns for path in sorted(LIBRARIES.glob(pattern)) if path.is_file()}
    texts = [f"==== {path.relative_to(LIBRARIES)}\n\n{path.read_text('utf-8', 'replace')}" for path in paths]
    (BUILD / "Licences.txt").write_text("\n\n".join(texts), "utf-8-sig")


if __name__ == "__main__":
    if platform.system() != "Windows":
        sys.exit("The installer is built on Windows. Elsewhere, run scripts/bundle.")
    makensis = find_makensis()
    build_folder()
    gather_licences()
    subprocess.run([makensis, "/V2", "/WX", *sys.argv[1:], Path(__file__).with_name("installer.nsi")], check=True)
    print(f"Built the installer in {ROOT / 'dist'}.")
