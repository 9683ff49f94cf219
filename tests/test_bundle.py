"""The folder that runs without Python leaves modules out, and nothing that Planefit imports may need one."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_import_of_a_trimmed_library_works_without_the_modules_left_out():
    unused = (ROOT / "scripts" / "unused_modules.txt").read_text("utf-8").partition("\n")[2].split()
    libraries = "|".join({name.partition(".")[0] for name in unused})
    source = "\n".join(path.read_text("utf-8") for part in ("engine", "gui") for path in (ROOT / part).rglob("*.py"))
    imports = set(re.findall(rf"^ *((?:from|import) (?:{libraries})\b(?:[^(#\n]*\([^)]*\)|.*))", source, re.MULTILINE))
    assert any("scipy" in line for line in imports)
    program = "\n".join(["import sys", f"sys.modules.update(dict.fromkeys({unused}))", *imports])
    done = subprocess.run([sys.executable, "-"], input=program.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
