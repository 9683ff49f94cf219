"""The build hook that makes the one package `planefit` of the repository's top level.

A wheel holds copies of engine, gui, resources, docs and main.py inside `planefit`, with their imports renamed.
An editable install holds only the package's own three files, and finds the rest in the checkout.
"""

import re
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ("engine", "gui", "resources")
_OWN_IMPORT = re.compile(
    rf"^( *)(from|import) (?=({'|'.join(FOLDERS)}|main)(\.[\w.]+)?( import | as |$))", re.MULTILINE
)
_LEFT_OUT = shutil.ignore_patterns("__pycache__", ".*", "*.gif")  # Only the README shows an animation.
_MAIN = "import sys\n\nfrom planefit.main import main\n\nsys.exit(main())\n"


class NestingHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, self._package = Path(self.root), Path(mkdtemp())
        start = (root / "scripts" / "package_init.py").read_text("utf-8")
        if version == "editable":
            start += f"\n\n__path__.append({str(root)!r})\n"
        else:
            for name in (*FOLDERS, "docs"):
                shutil.copytree(root / name, self._package / name, ignore=_LEFT_OUT)
            shutil.copy(root / "main.py", self._package)
            for path in self._package.rglob("*.py"):
                path.write_bytes(nested(path.read_text("utf-8")).encode())
            start = nested(start)
        for name, text in {"__init__.py": start, "__main__.py": _MAIN, "py.typed": ""}.items():
            (self._package / name).write_bytes(text.encode())
        build_data["force_include"][str(self._package)] = "planefit"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._package)


def nested(source: str) -> str:
    """`from engine.x import y` becomes `from planefit.engine.x import y`."""
    if any(found[2] == "import" for found in _OWN_IMPORT.finditer(source)):
        raise ValueError("Write “from engine.x import y”: “import engine.x” cannot be renamed for the wheel.")
    return _OWN_IMPORT.sub(r"\1from planefit.", source)
