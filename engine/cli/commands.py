"""The commands that need no window: `describe`, `fit` and `generate`."""

from __future__ import annotations

import atexit
import gc
import sys
from typing import Any

from engine.from_options import opened_with, requested_outcome, save_generated, save_paper_table, save_predictions
from engine.output.answers import Description, Outcome, as_json, as_text
from engine.output.statistics.sampling import made_up_note
from engine.text.option_names import wording_for
from engine.text.result_table import printable
from engine.text.terminal import print_error, spelled


@wording_for("command line")
def run_command(command: str, options: dict[str, Any]) -> int:
    """`options` has only what the user gave."""
    atexit.register(gc.freeze)  # Searching the libraries for cycles at exit would take an eighth of a small fit's time.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if command == "generate":
        print(spelled(made_up_note(save_generated(options)), encoding))
        return 0
    opened = opened_with(options)
    answer: Description | Outcome
    if command == "describe":
        answer = Description(opened.project.table, opened.problems)
    else:
        answer = requested_outcome(opened, options)

    errors = [problem for problem in answer.problems if problem.code == "diverged"]
    if isinstance(answer, Outcome) and "output" in options and not errors:
        save_predictions(opened, answer, options["output"])
    if isinstance(answer, Outcome) and "paper" in options and not errors:
        save_paper_table(opened, answer, options["paper"])
    if options.get("json") and sys.stdout:
        sys.stdout.buffer.writelines([as_json(answer), b"\n"])
    else:
        print(as_text(answer, encoding, omit=["diverged"]))
    for problem in errors:
        print_error(printable(problem.message))
    return 1 if errors else 0
