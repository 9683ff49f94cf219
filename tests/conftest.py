import os
import re
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the program does.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    from engine.text.translation import use_language

    monkeypatch.setenv("LANGUAGE", "en")
    use_language()


@pytest.fixture
def reference():
    """Public data with known answers, kept beside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("the public reference data is not beside the project")
    return folder


@pytest.fixture
def link_to(tmp_path):
    """Another name for a file. Windows lets few users make a symbolic link."""

    def make(target):
        link = tmp_path / "link.csv"
        (link.hardlink_to if sys.platform == "win32" else link.symlink_to)(target)
        return link

    return make


@pytest.fixture
def japanese_file(tmp_path):
    """Made-up sales with no Latin letter, but a title, a category, a slip, a gap and rows to predict."""
    lines = ["架空の売上", "気温,広告費,客数,曜日,売上"]
    for k in range(30):
        heat, spent, guests = 5 + k * 7 % 29, 100 * (k * k % 17 + 1), 80 + k * 13 % 41
        sales = 20 * heat + spent + 5 * guests + 90 * (k % 3) + k * 37 % 50 + 2000 * (k == 7)
        lines.append(f"{heat},{spent}円,{guests},{'平土日'[k % 3]},{sales}")
    lines += ["20,500円,100,平,", "60,500円,100,土,", "故障,100円,90,平,900"]
    (path := tmp_path / "売上.csv").write_text("\n".join(lines), "cp932")
    return path


@pytest.fixture
def english_in():
    """Finds the words that Japanese texts should not have, each with a text that has it."""
    names = "Planefit planefit Excel NumPy Octave Markdown LaTeX OpenGL Qt Adam Language English Shift Enter Esc"
    names += " Word Newey West Wald II"
    symbols = "RMSE AIC BIC VIF HC CP CSV HTML PDF GIF JSON LGPL AI NA OK max min log exp csv html"

    def find(texts):
        found = {word: text for text in texts for word in re.findall("[A-Za-z]{2,}", text)}
        return {word: text for word, text in found.items() if word not in f"{names} {symbols}".split()}

    return find
