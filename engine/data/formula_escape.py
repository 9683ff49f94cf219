"""Escaping text that a spreadsheet would run as a formula (CSV injection)."""

from engine.data.column import Texts

_ESCAPED = r"""^(?:'('*[=+\-@].*)|="([^"]*)")$"""


def escape_formulas(texts: Texts) -> Texts:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return texts.zip_with(~texts.str.contains(r"^'*[=+\-@]") | texts.str.contains("^-+$"), "'" + texts)


def unescape_formulas(texts: Texts) -> Texts:
    """Cells without the ' or ="…" that keeps a spreadsheet from taking them for formulas or numbers."""
    return texts.str.replace(f"(?s){_ESCAPED}", "${1}${2}") if may_be_escaped(texts) else texts


def may_be_escaped(texts: Texts) -> bool:
    return bool(len(texts)) and (texts.str.starts_with("'").any() or texts.str.starts_with("=").any())
