"""How large a file may be. Past a limit, reading stops before the memory is spent."""

from zipfile import ZipFile

from engine.problems import Refusal
from engine.text.translation import _

MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 500_000_000
MOST_BYTES = 4 * 2**30


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        message = _(
            "The file holds {size:,.1f} GB of data, and Planefit opens up to {most:,.0f} GB. Save a part of it."
        )
        raise Refusal("too_big", message.format(size=size / 2**30, most=MOST_BYTES / 2**30))


def check_archive(archive: ZipFile) -> None:
    check_size(sum(member.file_size for member in archive.infolist()))


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        message = _(
            "The table reaches {rows:,} rows by {columns:,} columns. Planefit opens up to {most_rows:,} rows, "
            "{most_columns:,} columns and {most_cells:,} cells. Save a part of it."
        ).format(rows=rows, columns=columns, most_rows=MOST_ROWS, most_columns=MOST_COLUMNS, most_cells=MOST_CELLS)
        raise Refusal("too_big", message)
