"""Keeping a spreadsheet from running text as a formula."""

from engine.data.column import Texts

_GUARDED = r"""^(?:'('*[=+\-@].*)|="([^"]*)")$"""


def guarded(texts: Texts) -> Texts:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return texts.zip_with(~texts.str.contains(r"^'*[=+\-@]") | texts.str.contains("^-+$"), "'" + texts)


def unguarded(texts: Texts) -> Texts:
    """Cells without the ' or ="…" that keeps a spreadsheet from taking them for formulas or numbers."""
    any_guard = len(texts) and (texts.str.starts_with("'").any() or texts.str.starts_with("=").any())
    return texts.str.replace(f"(?s){_GUARDED}", "${1}${2}") if any_guard else texts
