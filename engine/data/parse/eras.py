"""The names of months and eras, and years of two digits."""

import re

ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867}
ERAS |= {name[0]: year for name, year in ERAS.items()} | dict(zip("rhstm", ERAS.values(), strict=True))
MONTHS = re.split(" ", "january february march april may june july august september october november december")


def full_year(year: str) -> int:
    """By Excel's rule for years of two digits."""
    return int(year) + (0 if len(year) > 2 else 2000 if int(year) < 30 else 1900)
