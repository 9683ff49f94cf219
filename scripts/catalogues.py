"""The work of scripts/translate. The files that it writes depend on nothing but the texts, so they seldom conflict."""

import ast
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from engine.text.translation import LANGUAGES

ROOT = Path(__file__).resolve().parents[1]
TRANSLATED = [code for code in LANGUAGES if code != "en"]
_TEXT_ARGUMENTS = {"_": 1, "N_": 1, "ngettext": 2}
_HEADERS = ("Language", "Plural-Forms", "MIME-Version", "Content-Type")


class _Undated(Catalog):
    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [header for header in super().mime_headers if header[0] in _HEADERS]


def po_path(code: str) -> Path:
    return ROOT / "resources" / "locale" / code / "LC_MESSAGES" / "planefit.po"


def source_texts() -> Iterator[tuple[str, str | tuple[str, ...]]]:
    """Each text, or singular and plural, with its file. Babel's extractor would miss those inside f-strings."""
    for path in [ROOT / "main.py", *sorted(ROOT.glob("engine/**/*.py")), *sorted(ROOT.glob("gui/**/*.py"))]:
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            arguments = call.args[: _TEXT_ARGUMENTS.get(getattr(call.func, "id", ""), 0)]
            if texts := tuple(str(each.value) for each in arguments if isinstance(each, ast.Constant)):
                yield path.relative_to(ROOT).as_posix(), texts if len(texts) > 1 else texts[0]


def updated(code: str) -> Catalog:
    """The texts that the source has now, with the translations that the .po has of them."""
    old = read_po(BytesIO(po_path(code).read_bytes()), abort_invalid=True)
    new = _Undated(code, header_comment=old.header_comment, fuzzy=False)
    for file, text in source_texts():
        known = old.get(text) or Message(text)
        message = new.add(text, known.string, [(file, None)], user_comments=known.user_comments)
        message.flags = known.flags & {"fuzzy"}  # Babel takes the "% o" of "95% of" for a format.
    return new


def untranslated(catalogue: Catalog) -> list[Message]:
    return [each for each in catalogue if each.id and (each.fuzzy or not all(forms(each.string)))]


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def compiled(catalogue: Catalog) -> bytes:
    write_mo(buffer := BytesIO(), catalogue)
    return buffer.getvalue()


def main() -> int:
    missing = []
    for code in TRANSLATED:
        catalogue = updated(code)
        with po_path(code).open("wb") as file:
            write_po(file, catalogue, width=0, include_lineno=False)
        po_path(code).with_suffix(".mo").write_bytes(compiled(catalogue))
        missing += [f"{code}: {each.locations[0][0]}: {each.id!r}" for each in untranslated(catalogue)]
    print(*missing, f"{len(missing)} left to translate", sep="\n")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
