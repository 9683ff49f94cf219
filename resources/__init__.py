"""Files that ship with the program."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLES = FOLDER / "samples"
MANUAL = FOLDER.parent / "docs"
