"""The commands that need no window: `describe` and `fit`."""

from __future__ import annotations

import json
import sys
from math import isfinite
from typing import Any

from engine.data.files import ReadOptions
from engine.opening import open_file
from engine.outcome import Description, Outcome
from engine.requests import options_for, requested_outcome
from engine.sheet import Sheet, aligned, printable


def run_command(command: str, options: dict[str, Any]) -> int:
    """`options` has only what the user gave."""
    opened = open_file(options["file"], ReadOptions(**options_for(ReadOptions, options)))
    answer: Description | Outcome
    if command == "describe":
        answer = Description(opened.project.table, opened.problems)
    else:
        answer = requested_outcome(opened, options)

    errors = [problem for problem in answer.problems if problem.code == "diverged"]
    if options.get("json"):
        sys.stdout.buffer.write(json.dumps(_defined(answer.record()), ensure_ascii=False).encode() + b"\n")
    else:
        notes = "\n".join(f"• {printable(problem.message)}" for problem in answer.problems if problem not in errors)
        parts = [aligned(part) if isinstance(part, Sheet) else printable(part) for part in answer.parts()]
        print(*parts, *([notes] if notes else []), sep="\n\n")
    for problem in errors:
        print(f"planefit: {problem.message}", file=sys.stderr)
    return 1 if errors else 0


def _defined(value: Any) -> Any:
    """With null for every number that JSON cannot hold."""
    if isinstance(value, dict):
        return {key: _defined(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_defined(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value
