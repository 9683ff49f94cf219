from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from math import nan

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

from engine.data.read.formats import ReadOptions
from engine.data.read.frames import read_frame
from engine.problems import Refusal
from engine.python.interface import fit

MOMENTS = [datetime(2024, 1, 1), None, datetime(2024, 1, 2, 18)]
IN_EXCEL = [45292, nan, 45293.75]
SPANS = [timedelta(days=1), None, timedelta(hours=60)]


def read(cells):
    frame = cells.to_frame("x") if hasattr(cells, "to_frame") else {"x": cells}
    return read_frame(frame, ReadOptions()).table.columns[0]


@pytest.mark.parametrize(
    "cells",
    [
        MOMENTS,
        [pd.Timestamp(MOMENTS[0]), pd.NaT, MOMENTS[2].replace(tzinfo=timezone(timedelta(hours=9)))],
        [date(2024, 1, 1), nan, np.datetime64("2024-01-02T18")],
        *(np.array(MOMENTS, f"datetime64[{unit}]") for unit in ("h", "s", "us", "ns")),
        list(np.array(MOMENTS, "datetime64[ns]")),
        pd.Series(MOMENTS),
        pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"),
        pl.Series(MOMENTS),
        pl.Series(MOMENTS).dt.replace_time_zone("Asia/Tokyo"),
    ],
)
def test_dates_count_in_days_on_their_own_clock(cells):
    assert (read(cells).kind, read(cells).values) == ("date", approx(IN_EXCEL, abs=1e-9, nan_ok=True))


@pytest.mark.parametrize(
    "cells",
    [
        *([1, blank, 2.5] for blank in (None, nan, pd.NA, pd.NaT, np.inf)),
        [Decimal(1), None, Decimal("2.5")],
        np.ma.array([1, 9, 2.5], mask=[0, 1, 0]),
        *(pd.Series([1, None, 2.5], dtype=kind) for kind in ("float32", "Float64", object)),
        pl.Series([1.0, None, 2.5]),
        SPANS,
        np.array(SPANS, "timedelta64[ns]"),
        list(np.array(SPANS, "timedelta64[h]")),
        pd.Series(SPANS),
        pl.Series(SPANS),
    ],
)
def test_numbers_and_durations_with_every_kind_of_blank(cells):
    assert (read(cells).kind, read(cells).values) == ("number", approx([1, nan, 2.5], nan_ok=True))


@pytest.mark.parametrize("make", [list, pl.Series, pd.Series, lambda cells: pd.Series(cells, dtype="boolean")])
def test_booleans_are_zero_and_one(make):
    assert read(make([True, None, False])).values == approx([1, nan, 0], nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        *((["a", blank, "b"], ["a", "", "b"]) for blank in (None, nan, pd.NA)),
        *((pd.Series(["a", None, "b"], dtype=kind), ["a", "", "b"]) for kind in ("str", "string", "category")),
        (np.array(["a", "", "b"]), ["a", "", "b"]),
        (pd.Series([10, None, 2], dtype="category"), ["10", "", "2"]),
        (pl.Series(["10", None, "2"], dtype=pl.Categorical), ["10", "", "2"]),
        (pl.Series(["10", None, "2"], dtype=pl.Enum(["2", "10"])), ["10", "", "2"]),
    ],
)
def test_strings_and_categories_are_text(cells, texts):
    assert (read(cells).kind, read(cells).listed()) == ("text", texts)


def test_names_need_not_be_strings_or_distinct():
    frame = pd.DataFrame([[1, 3], [2, 5], [4, 9]])
    assert fit(frame, target=0, features=[1]).estimates == approx([-0.5, 0.5])
    frame.columns = pd.MultiIndex.from_tuples([("x", "mean"), ("y", "")])
    assert fit(frame, target=("x", "mean")).terms == ["intercept", "y"]
    frame.columns = ["x", "x"]
    assert read_frame(frame, ReadOptions()).table.names == ["x", "x (2)"]


def test_the_table_does_not_follow_a_later_change():
    cells = np.array([1.0, 2, 3])
    column = read(cells)
    cells[0] = 7
    assert column.values[0] == 1


@pytest.mark.parametrize(
    "other", [[1, 2], 3, "abc", np.ones((3, 2)), np.array([1j, 2, 3]), pd.Series([1, 2, 3], index=[2, 1, 0])]
)
def test_what_does_not_line_up_is_refused(other):
    with pytest.raises(Refusal):
        read_frame({"x": pd.Series([1, 2, 3]), "y": other}, ReadOptions())
