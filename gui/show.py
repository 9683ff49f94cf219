"""`planefit.show`: the window, opened from someone else's Python program. Importing this loads no Qt."""

from __future__ import annotations

from typing import Unpack

from engine.python.blas import one_blas_thread
from engine.python.interface import Data, opened_from, refusals_as_value_errors
from engine.python.options import ReadKeywords, checked
from gui.display import require_display


@one_blas_thread()
def show(data: Data, **options: Unpack[ReadKeywords]) -> None:
    """Open the window on anything that `read` takes, and wait until it is closed. Edits do not change `data`."""
    with refusals_as_value_errors():
        opened = opened_from(data, checked(options, ReadKeywords))
        require_display()
    from gui.app import run_embedded_window  # noqa: PLC0415 (Qt needs the display's libraries)

    run_embedded_window(opened)
