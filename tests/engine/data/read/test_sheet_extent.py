import re
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.styles import Font

from engine.data.read.formats import read_file
from engine.problems import Refusal

ROWS = [("x", "y"), (1, 3), (2, 6), (3, 7), (4, 9)]


def xlsx(path, change, claimed=None):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    change(book)
    book.save(path)
    if claimed is not None:
        with ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        with ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, re.sub(rb"<dimension[^>]*>", claimed, content))
    return path


def ods(path, last_rows):
    def cell(value):
        kind = 'office:value-type="string"' if isinstance(value, str) else 'office:value-type="float"'
        return f'<table:table-cell {kind} office:value="{value}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    rows = re.sub(r' office:value="[xy]"', "", rows) + last_rows.format(value=cell(1))
    names = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize("claimed", [None, b"", b'<dimension ref="A1"/>'])
@pytest.mark.parametrize("cell", ["EU1048576", "XFD5000", "Z900000"])
def test_a_stray_cell_is_named_whatever_size_the_sheet_claims(tmp_path, cell, claimed):
    with pytest.raises(Refusal, match=cell):
        read_file(xlsx(tmp_path / "a.xlsx", lambda book: book.active.__setitem__(cell, 1), claimed))


@pytest.mark.parametrize(
    "change",
    [
        lambda book: setattr(book.active["XFD1048576"], "font", Font(bold=True)),
        lambda book: book.create_sheet("notes").__setitem__("XFD1048576", 1),
    ],
)
def test_far_formatting_and_a_stray_cell_on_an_unread_sheet_do_not_matter(tmp_path, change):
    assert read_file(xlsx(tmp_path / "a.xlsx", change)).table.named("y").values.tolist() == [3, 6, 7, 9]


def test_a_stray_cell_in_ods_is_named_and_trailing_blanks_are_not(tmp_path):
    blanks = (
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    assert len(read_file(ods(tmp_path / "a.ods", blanks)).table) == 4
    stray = '<table:table-row><table:table-cell table:number-columns-repeated="150"/>{value}</table:table-row>'
    with pytest.raises(Refusal, match="EU1000006"):
        read_file(ods(tmp_path / "b.ods", blanks + stray))
