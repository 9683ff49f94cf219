"""What finding the table skipped or decided, in words, each with a remedy that overrules it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from engine.data.column import Column
from engine.data.read.layout.body import Body
from engine.data.read.layout.header import Header
from engine.data.read.layout.row_lengths import RowLengths
from engine.data.read.notes import SKIPPED, note
from engine.problems import Problem, Remedy, Reread
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _, ngettext


def _all_rows() -> tuple[Remedy]:
    return (Remedy(_("Keep All Rows"), Reread("all_rows", True)),)


def _skipped(message: str) -> Problem:
    return Problem(SKIPPED, message, (), "note", _all_rows())


def on_header(header: Header, titles: int) -> Iterator[Problem]:
    if titles:
        message = ngettext("Skipped {count:,} title row.", "Skipped {count:,} title rows.", titles)
        yield note(SKIPPED, message.format(count=titles))
    if len(header.rows) > 1:
        yield note(SKIPPED, _("Took {count} rows as the header.").format(count=len(header.rows)))
    if count := header.details:
        message = ngettext(
            "Skipped {count:,} row of details under the names.",
            "Skipped {count:,} rows of details under the names.",
            count,
        )
        yield _skipped(message.format(count=count))
    if header.signs and header.main is not None:
        message = _("Took the numbers in row {row:,} as the columns' names.").format(row=header.main + 1)
        yield Problem("header", message, (), "note", (Remedy(_("Read as Data"), Reread("header_row", 0)),))
    elif header.signs:
        message = with_options(
            _("Read row {row} as data, but its numbers could be the columns' names (--header-row {row}).")
        )
        remedy = Remedy(_("Read as Names"), Reread("header_row", header.start + 1))
        yield Problem("header", message.format(row=header.start + 1), remedies=(remedy,))


def on_body(body: Body) -> Iterator[Problem]:
    if count := body.empty:
        message = ngettext("Skipped {count:,} empty row.", "Skipped {count:,} empty rows.", count)
        yield note(SKIPPED, message.format(count=count))
    if count := body.remarks:
        message = ngettext(
            "Skipped {count:,} comment or repeated header.", "Skipped {count:,} comments or repeated headers.", count
        )
        yield note(SKIPPED, message.format(count=count))
    if count := body.footnotes:
        yield _skipped(
            ngettext("Skipped {count:,} footnote.", "Skipped {count:,} footnotes.", count).format(count=count)
        )
    if body.heading is not None:
        message = _("Row {row:,} of the file looks like a title. Exclude the rows under it if they are another table.")
        yield Problem("possible_table", message.format(row=body.heading + 1))
    if body.other_table is not None:
        message = with_options(
            _("Read only the first table. Another has its names in row {row} of the file (--header-row {row}).")
        )
        remedy = Remedy(_("Read the Next Table"), Reread("header_row", body.other_table + 1))
        yield Problem(SKIPPED, message.format(row=body.other_table + 1), remedies=(remedy, *_all_rows()))


def on_totals(dropped: Sequence[int], suspects: Sequence[int]) -> Iterator[Problem]:
    """`dropped` are rows of the file, and `suspects` rows of the table."""
    if dropped:
        message = ngettext(
            "Skipped a total in row {rows} of the file.", "Skipped totals in rows {rows} of the file.", len(dropped)
        )
        yield _skipped(message.format(rows=listing([row + 1 for row in dropped])))
    if suspects:
        message = ngettext(
            "Row {rows} may be a total, but the sums do not prove it, so it was kept. Exclude it if it is one.",
            "Rows {rows} may be totals, but the sums do not prove it, so they were kept. Exclude them if they are.",
            len(suspects),
        )
        yield Problem("possible_total", message.format(rows=listing([row + 1 for row in suspects])))


def on_ragged(rows: Sequence[int], split: Sequence[str]) -> Iterator[Problem]:
    """`split` names the columns whose numbers a comma may have cut in two."""
    if not rows:
        return
    message = ngettext(
        "Row {rows} does not have one cell for each name, so its values may be in the wrong columns. "
        "It is excluded until you check it.",
        "Rows {rows} do not have one cell for each name, so their values may be in the wrong columns. "
        "They are excluded until you check them.",
        len(rows),
    ).format(rows=listing([row + 1 for row in rows]))
    if split:
        cause = _("A thousands comma in {names} may have cut a number in two: write 1200, or put 1,200 in quotes.")
        message += " " + cause.format(names=listing(quoted(split), 3))
    yield Problem("ragged_rows", message, tuple(split), remedies=_all_rows())


def on_missing_name(lengths: RowLengths, columns: Sequence[Column]) -> Iterator[Problem]:
    if lengths.short_header and columns[0].role != "counter":
        message = _(
            "Every row has one cell more than the header, so the first cells were taken as row names, before {names}."
        )
        names = [column.name for column in columns[1:]]
        yield Problem("short_header", message.format(names=listing(quoted(names), 3)), tuple(names))
    elif lengths.unnamed_end:
        message = _("Every row has more cells than the header has names. Check that {names} are over the right values.")
        names = [column.name for column in columns]
        yield Problem("short_header", message.format(names=listing(quoted(names), 3)), tuple(names))


def on_stray_quotes(lines: int) -> Iterator[Problem]:
    if lines:
        message = ngettext(
            "Read the quotation marks in {count:,} line as text, as they would have joined cells.",
            "Read the quotation marks in {count:,} lines as text, as they would have joined cells.",
            lines,
        )
        remedy = Remedy(_("Obey the Quotes"), Reread("obey_quotes", True))
        yield Problem(SKIPPED, message.format(count=lines), (), "note", (remedy,))
