"""A column's cells, as they are shown."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.data.column import Column, Convention, as_texts

VALUES = st.floats(allow_infinity=False) | st.integers(-700_000, 3_000_000).map(float)


@given(
    st.lists(st.tuples(VALUES, st.none() | st.text(max_size=3)), max_size=4),
    st.sampled_from(["number", "date"]),
    st.sampled_from([None, ".", ","]),
)
def test_a_few_cells_read_as_they_do_in_bulk(cells, kind, decimal):
    values = np.array([value if kind == "number" else value % 1e6 - 1e5 for value, _text in cells])
    column = Column(0, "", values, as_texts([text for _value, text in cells]), kind, Convention(decimal))
    assert column.listed() == column.texts().fill_null("").to_list()


def test_levels_are_sorted_and_blanks_have_none():
    codes, names = Column(0, "", np.full(5, np.nan), as_texts(["b", " a", None, " ", "b"]), "text").levels
    assert (codes.tolist(), names) == ([1, 0, -1, -1, 1], ("a", "b"))
    assert Column(0, "", np.full(1, np.nan), as_texts([None]), "text").levels[0].tolist() == [-1]
