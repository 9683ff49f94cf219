"""The encodings that a text file may have."""

from __future__ import annotations

import codecs

from engine.text.translation import N_

LEGACY_ENCODINGS = {
    "cp932": N_("Japanese (CP932)"),
    "cp1252": N_("Western European (CP1252)"),
    "euc_jis_2004": N_("Japanese (EUC-JP)"),
    "gb18030": N_("Simplified Chinese (GBK)"),
    "big5hkscs": N_("Traditional Chinese (Big5)"),
    "cp949": N_("Korean (CP949)"),
    "cp1250": N_("Central European (CP1250)"),
    "cp1251": N_("Cyrillic (CP1251)"),
}
"""By the name of the codec, which for EUC-JP, GBK and Big5 is that of a superset."""

_LEAD_NEEDED = {"gb18030": 0.02, "big5hkscs": 0.02, "cp949": 0.015, "cp1250": 0.015, "cp1251": 0.02}
"""In confidence. A few Japanese or Western words often fit these slightly better than their own encoding."""


def encoding_of(sample: bytes) -> str | None:
    """None if it is not text."""
    import chardet  # noqa: PLC0415 - 19 ms of the launch

    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        compat_names=False,
        include_encodings=["utf-8", "utf-8-sig", "utf-16", *LEGACY_ENCODINGS],
        no_match_encoding="cp932",
    )
    # What fits nothing well is most often a short Japanese file, with too little text to judge by.
    scores = {guess["encoding"]: guess["confidence"] - _LEAD_NEEDED.get(guess["encoding"] or "", 0) for guess in found}
    scores.setdefault("cp932", 0)
    best = max(scores, key=scores.__getitem__)
    return best and codecs.lookup(best).name.removesuffix("-sig")
