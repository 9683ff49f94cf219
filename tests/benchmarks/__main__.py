"""Measures Planefit beside its peers, both sides in one run, and prints a Markdown table."""

import os
import sys
from importlib import import_module
from pathlib import Path

# Planefit runs on one BLAS thread, so every peer does too, in this process and in those that it starts.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

GROUPS = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "def rows(" in path.read_text("utf-8"))
GROUPS.remove("__main__")

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No such group: {', '.join(unknown)}. The groups are {', '.join(GROUPS)}.")
print("| Work | Beside | Result | Target |\n|---|---|---|---|")
for group in sys.argv[1:] or GROUPS:
    for row in import_module(f"{__package__}.{group}").rows():
        print(
            f"| {row.work} | {row.beside} | {row.result} | {row.target}{'' if row.met else ' **not met**'} |",
            flush=True,
        )
