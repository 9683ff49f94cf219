"""An array of dates reads as the same dates do from text."""

import numpy as np
import pytest

from engine.data.read.frames import read_frame
from engine.data.read.grid_to_table import ReadOptions

DAYS = ["1899-12-31", "2024-02-29", "2024-03-01", "2024-12-01"]


@pytest.mark.parametrize("texts", [DAYS, [*DAYS, ""], [*DAYS, "2025-01-01 12:30:00"]])
@pytest.mark.parametrize("kinds", [{}, {"day": "text"}])
def test_an_array_of_dates_reads_as_their_text_does(texts, kinds):
    moments = np.array(texts, "datetime64[ns]")
    ours, spelled = (
        read_frame({"day": cells}, ReadOptions(kinds=kinds)).table.columns[0] for cells in (moments, texts)
    )
    assert (ours.kind, ours.role, ours.convention) == (spelled.kind, spelled.role, spelled.convention)
    assert ours.listed() == texts
    np.testing.assert_array_equal(ours.values, spelled.values)
