"""Files of many blocks are read by a shorter way, which has to end at the same table."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.data import limits
from engine.data.read.formats import read_file, read_text
from engine.data.read.text import delimited
from engine.problems import Refusal
from engine.progress import Cancelled, listener


@pytest.fixture
def small_blocks(monkeypatch):
    return lambda: monkeypatch.setattr(delimited, "BLOCK", 6000)


def lines(separator, decimal):
    """Whole numbers, decimals, and decimals that could be thousands."""
    rows = [(str(10 + row), f"{row}{decimal}5", f"1{decimal}{101 + 2 * (row % 400)}") for row in range(1200)]
    return [separator.join(cells) for cells in [("n", "x", "y"), *rows]]


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), (" ", ".")])
@pytest.mark.parametrize(
    "late",
    [
        "7|3o|1",
        "007|08|1",
        "1.000|1.234|1.234",
        "NA||nan",
        "inf|1e999|-inf",
        "9007199254740993|12345678901234567890|1",
        "１２|▲3|15%",
        '"4"|"5\n6"|7',
        "1|2|3|4",
        "1|2",
        "",
        "n|x|y",
        "# a remark",
        "Total|1|1",
    ],
)
def test_an_odd_row_far_down(small_blocks, separator, decimal, late):
    rows = lines(separator, decimal)
    text = "\r\n".join([*rows[:900], late.replace("|", separator), *rows[900:]])
    careful = read_text(text)
    small_blocks()
    fast = read_text(text)
    assert [problem.message for problem in fast.problems] == [problem.message for problem in careful.problems]
    assert_array_equal(fast.table.excluded, careful.table.excluded)
    for ours, theirs in zip(fast.table.columns, careful.table.columns, strict=True):
        assert (ours.name, ours.kind, ours.doubt) == (theirs.name, theirs.kind, theirs.doubt)
        assert_array_equal(ours.values, theirs.values)
        assert ours.text(899) == theirs.text(899) or ours.text(899) == theirs.text(899).removesuffix(".000")


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_wide_table_with_odd_columns(small_blocks, separator):
    odd = {
        "typo": lambda row: "3o" if row == 7 else f"{row}.5",
        "code": lambda row: f"{row:03}",
        "thousands": lambda row: f"1.{100 + row % 900}" if row < 50 else f"{row % 900}",
        "long": lambda row: "12345678901234567890" if row == 3 else f"{row}",
        "yen": lambda row: "¥5" if row == 2 else f"{row}",
    }
    columns = {f"x{k}": lambda row, k=k: f"{row * k / 7:.{k % 3}f}" for k in range(1, 30)} | odd
    rows = [list(columns), *([cell(row) for cell in columns.values()] for row in range(1200))]
    text = "\n".join(map(separator.join, rows))
    careful = read_text(text)
    small_blocks()
    delimited.BLOCK *= 10
    fast = read_text(text)
    assert [problem.message for problem in fast.problems] == [problem.message for problem in careful.problems]
    for ours, theirs in zip(fast.table.columns, careful.table.columns, strict=True):
        assert (ours.kind, ours.convention, ours.doubt) == (theirs.kind, theirs.convention, theirs.doubt)
        assert_array_equal(ours.values, theirs.values)
    assert fast.table.named("long").text(3) == "12345678901234567890"


def test_labels_that_start_like_compressed_data():
    text = "term,y\n" + "".join(f"x^{row},{row}\n" for row in range(300))
    assert read_text(text).table.columns[0].texts().to_list() == [f"x^{row}" for row in range(300)]


def test_a_decimal_mark_far_down_decides_the_other_columns(small_blocks):
    small_blocks()
    rows = [f"1.{100 + row % 900};{row}" for row in range(2000)]
    assert read_text("\n".join(["a;b", *rows])).table.columns[0].doubt == "decimal"
    table = read_text("\n".join(["a;b", *rows, "1.000;2,5"])).table
    assert table.columns[0].values.tolist() == [1100 + row % 900 for row in range(2000)] + [1000]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_blocks_are_cut_between_records_and_characters(small_blocks, tmp_path, encoding):
    small_blocks()
    names = ["plain"] * 700 + ["東京の本店\n二階", "大阪支店", 'say "hi"'] * 400
    quoted = [name.replace('"', '""') for name in names]
    text = "name,y\n" + "".join(f'"{name}",{row}\n' for row, name in enumerate(quoted)) + "合計,1804050\n"
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    name, y = read_file(path).table.columns
    assert name.texts().to_list() == names
    assert_array_equal(y.values, np.arange(1900))


def test_a_long_read_reports_progress_and_can_be_cancelled(small_blocks):
    small_blocks()
    text, seen = "\n".join(lines(",", ".")), []

    def cancel(fraction):
        raise Cancelled

    token = listener.set(seen.append)
    try:
        read_text(text)
        listener.set(cancel)
        with pytest.raises(Cancelled):
            read_text(text)
    finally:
        listener.reset(token)
    assert len(seen) > 4 and seen == sorted(seen) and seen[-1] == 1


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_BYTES"])
def test_past_a_limit(monkeypatch, tmp_path, limit):
    monkeypatch.setattr(limits, limit, 2)
    (path := tmp_path / "a.csv").write_text("\n".join(lines(",", ".")))
    with pytest.raises(Refusal, match="Planefit opens up to"):
        read_file(path)


@pytest.mark.parametrize("every", [2, 400])
def test_time_stamps_keep_their_fractions_among_whole_seconds(tmp_path, every):
    seconds = [row + (0.25 if row % every == 1 else 0) for row in range(2000)]
    stamps = [(datetime(2024, 1, 1) + timedelta(seconds=second)).isoformat() for second in seconds]
    (path := tmp_path / "log.csv").write_text("\n".join(["time", *stamps]))
    np.testing.assert_allclose((read_file(path).table.columns[0].values - 45292) * 86_400, seconds, atol=1e-4)
