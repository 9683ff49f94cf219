import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the program does.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    from engine.language import use_language

    monkeypatch.setenv("LANGUAGE", "en")
    use_language()


@pytest.fixture
def reference():
    """Public data with known answers, kept beside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("the public reference data is not beside the project")
    return folder
