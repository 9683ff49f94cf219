"""The commands that need no window: `describe` and `fit`."""

from __future__ import annotations

import atexit
import gc
import sys
from typing import Any

import numpy as np

from engine.api import opened_with, requested_outcome
from engine.output.answers import Description, Outcome
from engine.text.result_table import ResultTable, aligned, printable
from engine.text.terminal import print_error, spelled


def run_command(command: str, options: dict[str, Any]) -> int:
    """`options` has only what the user gave."""
    atexit.register(gc.freeze)  # Searching the libraries for cycles at exit would take an eighth of a small fit's time.
    opened = opened_with(options)
    answer: Description | Outcome
    if command == "describe":
        answer = Description(opened.project.table, opened.problems)
    else:
        answer = requested_outcome(opened, options)

    errors = [problem for problem in answer.problems if problem.code == "diverged"]
    if options.get("json") and sys.stdout:
        import msgspec

        # It writes null for NaN and infinity, and hands NumPy's scalars to the hook.
        sys.stdout.buffer.writelines([msgspec.json.encode(answer.record(), enc_hook=np.generic.item), b"\n"])
    else:
        notes = "\n".join(f"• {printable(problem.message)}" for problem in answer.problems if problem not in errors)
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        parts = [
            aligned(part, encoding) if isinstance(part, ResultTable) else printable(part) for part in answer.parts()
        ]
        print(*(spelled(part, encoding) for part in [*parts, notes] if part), sep="\n\n")
    for problem in errors:
        print_error(printable(problem.message))
    return 1 if errors else 0
