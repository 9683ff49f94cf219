import numpy as np
import pytest

from engine.data.table import Table
from engine.model.default_model import can_be_series

YEARS = np.arange(2001, 2021)
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("years", "wanted"),
    [
        pytest.param(YEARS, True, id="a row a year"),
        pytest.param(np.append(YEARS, 2005), True, id="one year typed twice"),
        pytest.param(np.tile(YEARS, 3)[2:], True, id="three shops"),
        pytest.param(np.repeat(YEARS[:5], 12)[3:-4], True, id="months"),
        pytest.param(RANDOM.integers(1950, 2010, 40), False, id="year built, of few houses"),
        pytest.param(RANDOM.integers(1950, 2010, 2000), False, id="year built"),
        pytest.param(RANDOM.integers(2006, 2011, 2000), False, id="year sold"),
    ],
)
def test_years_are_a_series_only_where_they_lay_the_rows_out(years, wanted):
    table = Table.from_columns({"year": years})
    assert can_be_series(table, table.columns[0]) == wanted
