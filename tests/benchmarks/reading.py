"""Opening a large CSV file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from engine.data.files import read_file

from .measure import agree, best_of, made_up, within


def rows():
    x, y = made_up(10**6, 10)
    cells = np.column_stack([x, y])
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pl.DataFrame(cells).write_csv(path)
        yield compared("Read a clean CSV, 1e6 × 11", path, cells, "utf8", 1.5)

        cells = cells.round(4)
        cells[:, -3:] = np.abs(cells[:, -3:] * 1000).round()
        columns = {f"項目{index}": column for index, column in enumerate(cells.T[:-3])}
        columns |= {f"売上{index}": [f"{yen:,.0f}円" for yen in column] for index, column in enumerate(cells.T[-3:])}
        path.write_bytes(pl.DataFrame(columns).write_csv(line_terminator="\r\n").encode("cp932"))
        yield compared("Read a CP932 CSV, 1e6 × 11, three columns in yen", path, cells, "cp932", 5)


def compared(work, path, cells, encoding, target):
    (ours, theirs), (reading, _) = best_of(lambda: read_file(path), lambda: pl.read_csv(path, encoding=encoding))
    agree(np.column_stack([column.values for column in reading.table.columns]), cells, 1e-15)
    return within(work, "polars.read_csv alone", ours, theirs, target)
