"""Opening a large CSV file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from engine.data.read.formats import read_file

from .measure import agree, best_of, made_up, within


def rows():
    x, y = made_up(10**6, 10)
    cells = np.column_stack([x, y])
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pl.DataFrame(cells).write_csv(path)
        yield compared("Read a clean CSV, 1e6 × 11", path, cells, "utf8", 1.5)

        pl.DataFrame(cells.astype(int)).write_csv(path)
        yield compared("Read a CSV of whole numbers, 1e6 × 11", path, cells.astype(int), "utf8", 1.5)

        wide = np.column_stack(made_up(10**4, 999))
        pl.DataFrame(wide).write_csv(path)
        yield compared("Read a CSV, 1e4 × 1,000", path, wide, "utf8", 1.5)
        yield with_texts_and_times(path, cells[:, :4])

        cells = cells.round(4)
        cells[:, -3:] = np.abs(cells[:, -3:] * 1000).round()
        columns = {f"項目{index}": column for index, column in enumerate(cells.T[:-3])}
        columns |= {f"売上{index}": [f"{yen:,.0f}円" for yen in column] for index, column in enumerate(cells.T[-3:])}
        path.write_bytes(pl.DataFrame(columns).write_csv(line_terminator="\r\n").encode("cp932"))
        yield compared("Read a CP932 CSV, 1e6 × 11, three columns in yen", path, cells, "cp932", 5)


def with_texts_and_times(path, cells):
    seconds = 1_600_000_000 + 61 * np.arange(len(cells))
    pl.DataFrame(cells).with_columns(
        shop=pl.format("shop {}", pl.Series(seconds % 37)),
        order=pl.format("order-{}", pl.Series(seconds)),
        time=pl.from_epoch(pl.Series(seconds)),
    ).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")
    (ours, theirs), (reading, frame) = best_of(lambda: read_file(path), lambda: pl.read_csv(path, try_parse_dates=True))
    agree(reading.table.named("time").values, frame["time"].dt.epoch("s") / 86_400 + 25_569, 1e-15)
    assert reading.table.named("order").texts().equals(frame["order"])
    return within("Read a CSV with texts and time stamps, 1e6 × 7", "polars.read_csv, parsing dates", ours, theirs, 1.5)


def compared(work, path, cells, encoding, target):
    (ours, theirs), (reading, _) = best_of(
        lambda: read_file(path), lambda: pl.read_csv(path, encoding=encoding), repeats=3
    )
    agree(np.column_stack([column.values for column in reading.table.columns]), cells, 1e-15)
    return within(work, "polars.read_csv alone", ours, theirs, target)
