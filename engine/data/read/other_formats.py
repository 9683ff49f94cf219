"""Naming the formats that Planefit does not read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from engine.problems import Refusal
from engine.text.translation import _

HEAD_BYTES = 512

_TEXT_START = rb"(?i)(\xef\xbb\xbf)?\s*"
_SIGNATURES = {
    "PDF": _TEXT_START + rb"%PDF",
    "HTML": _TEXT_START + rb"(<\?xml[^>]*>\s*)?<(!doctype html|html|table|meta)",
    "XML": _TEXT_START + rb"<(!|\?xml)",
    "JSON": _TEXT_START + rb'(\[?\s*\{\s*"|\[\s*\[)',
    "RTF": rb"\{\\rtf",
    "SQLite": rb"SQLite format 3\0",
    "DuckDB": rb".{8}DUCK.\0",
    "Access": rb"\0\x01\0\0Standard (Jet|ACE)",
    "R (rds, RData)": rb"(RD[XA][23]\n|X\n\0\0\0[\x02\x03])",
    "SAS": rb"(\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB)",
    "SPSS portable": rb".{200,260}SPSS PORT FILE|.{40,50}SPSS PORT FILE",
    "MATLAB": rb"MATLAB [0-9.]+ MAT-file",
    "HDF5": rb"\x89HDF\r\n",
    "NetCDF": rb"CDF[\x01\x02\x05]",
    "Arrow (Feather)": rb"(ARROW1\0|FEA1\0)",
    "Avro": rb"Obj\x01",
    "Python pickle": rb"\x80([\x04\x05]\x95|[\x02\x03][]}c(])",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "tar": rb".{257}ustar(\0| {2}\0)",
    "PNG": rb"\x89PNG\r\n",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
}
_ARCHIVE_MEMBERS = {"word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint", "Index/Document.iwa": "Numbers"}


def refuse_other_format(head: bytes) -> None:
    """`head` is the start of a file."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head[:HEAD_BYTES], re.DOTALL):
            raise other_format(name)


def refuse_other_archive(members: Sequence[str]) -> None:
    for member, name in _ARCHIVE_MEMBERS.items():
        if member in members:
            raise other_format(name)


def other_format(name: str) -> Refusal:
    message = _("The file's format is {format}, which Planefit does not read. Save its table as CSV (UTF-8) or xlsx.")
    return Refusal("not_a_table", message.format(format=name))
