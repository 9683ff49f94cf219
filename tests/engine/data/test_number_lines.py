"""The rows of an exported script."""

from ast import literal_eval

import numpy as np
import pytest

from engine.data.write import files


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (25, 4)])
def test_every_number_comes_back_exactly_across_blocks(shape, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_CELLS", 10)
    random = np.random.default_rng(0)
    rows = random.normal(size=shape) * 10.0 ** random.integers(-300, 300, shape)
    lines = "\n".join(files.number_lines(rows, "[{}],")).split("\n")
    assert [literal_eval(line)[0] for line in lines] == rows.tolist()
