# The PyInstaller recipe for a folder that runs without Python. Planefit must be installed beside PyInstaller, because
# the About box reads the installed packages' records. scripts/bundle and scripts/windows/build.py do this.

import sys
import sysconfig
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

ROOT = Path(SPECPATH).parent
RESOURCES = ROOT / "resources"
LANGUAGES = [folder.name for folder in (RESOURCES / "locale").iterdir() if folder.is_dir()]

UNUSED_MODULES = (ROOT / "scripts" / "unused_modules.txt").read_text("utf-8").partition("\n")[2].split()
if find_spec("_polars_runtime_compat"):  # polars then never loads its build for AVX2.
    UNUSED_MODULES.append("_polars_runtime_32")
UNUSED_FILES = [
    "*.dist-info/direct_url.json",  # It names the folder that this was built in.
    "*.dist-info/RECORD",
    "*/plugins/egldeviceintegrations/*",
    "*/plugins/generic/*",
    *(f"*/plugins/imageformats/*q{name}.*" for name in ("gif", "icns", "pdf", "tga", "tiff", "wbmp", "webp")),
    "*/plugins/platforminputcontexts/*virtualkeyboard*",
    *(f"*/plugins/platforms/*q{name}.*" for name in ("eglfs", "linuxfb", "minimalegl", "vkkhrdisplay", "vnc")),
    *(f"*Qt6{name}*" for name in ("Egl", "Network", "Qml", "Quick")),
]


def is_used(name):
    path = Path(name)
    if path.suffix == ".qm":
        return path.stem.removeprefix("qtbase_") in LANGUAGES
    return not any(fnmatch(path.as_posix(), pattern) for pattern in UNUSED_FILES)


def resources():
    files = [path for path in RESOURCES.rglob("*.*") if path.suffix not in (".py", ".pyc", ".po", ".pot")]
    files += [path for path in (ROOT / "docs").rglob("*.*") if path.suffix in (".md", ".png")]
    return [(path, path.parent.relative_to(ROOT)) for path in [*files, ROOT / "gui" / "libraries.txt"]]


def licences():
    """Those that no package's record holds: Python's, and the two that make up Qt's."""
    folder = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    python = min(folder.glob("LICENSE*.txt"))  # conda calls it LICENSE_PYTHON.txt.
    return [(python, "licences/Python"), (ROOT / "scripts" / "licences", "licences/Qt")]


def icon():
    """PyInstaller cannot read SVG. Linux executables have no icon. The Windows installer takes this file too."""
    reader, path = QImageReader(str(RESOURCES / "icon.svg")), str(Path(workpath, "icon.ico"))
    reader.setScaledSize(QSize(256, 256))
    Image.fromqimage(reader.read()).save(path)
    return None if sys.platform == "linux" else path


found = Analysis(
    [ROOT / "main.py"],
    datas=[*resources(), *licences(), *copy_metadata("planefit", recursive=True)],
    hiddenimports=collect_submodules("holidays.countries"),  # It imports a country by name.
    excludes=UNUSED_MODULES,
)
if sys.platform == "linux":
    # A newer system's OpenGL driver does not load beside an older copy of libstdc++ or of the X libraries. The
    # exceptions are Python's own needs, which not every system has under these names.
    found.exclude_system_libraries(["libbz2.*", "libffi.*", "liblzma.*"])
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, name=name, console=console, icon=icon(), exclude_binaries=True, upx=False)
    for name, console in (("planefit", True), ("planefit-window", False))
]
COLLECT(*programs, [entry for entry in found.binaries + found.datas if is_used(entry[0])], name="planefit", upx=False)
