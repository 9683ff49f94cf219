"""Measures Planefit beside its peers, both sides in one run, and prints a Markdown table for each group."""

import compileall
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

# Planefit runs on one BLAS thread, so every peer does too, in this process and in those that it starts.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

GROUPS = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "def rows(" in path.read_text("utf-8"))
GROUPS.remove("__main__")

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No such group: {', '.join(unknown)}. The groups are {', '.join(GROUPS)}.")
# As installing does, and has done for every peer. Python may have been told not to keep bytecode by itself.
for package in ("engine", "gui", "resources"):
    compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)


def print_rows(group):
    for row in import_module(f"{__package__}.{group}").rows():
        print(
            f"| {row.work} | {row.beside} | {row.result} | {row.target}{'' if row.met else ' **not met**'} |",
            flush=True,
        )


if len(sys.argv) == 2:
    print(f"\n### {sys.argv[1]}\n\n| Work | Beside | Result | Target |\n|---|---|---|---|", flush=True)
    print_rows(sys.argv[1])
else:  # A process each, so that one group's memory does not count against the next.
    sys.exit(max(subprocess.call([sys.executable, "-m", __package__, group]) for group in sys.argv[1:] or GROUPS))
