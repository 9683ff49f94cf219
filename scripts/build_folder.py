"""Builds dist/planefit, a folder that runs without Python, and tries it.

scripts/bundle and scripts/windows/build.py run this in an environment that holds Planefit and none of the test tools.
"""

import json
import math
import os
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

ROOT = Path(__file__).resolve().parents[1]
FOLDER, TRIAL = ROOT / "dist" / "planefit", ROOT / "build" / "trial"
SAMPLES = ROOT / "resources" / "samples"
XVFB_RUN_NEEDS = ("xvfb-run", "Xvfb", "xauth", "mcookie", "getopt", "mktemp", "touch", "awk", "rm")


def build() -> None:
    scripts = ROOT / "scripts"
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", str(scripts / "pins.txt")]
    subprocess.run([sys.executable, "-m", *pip, "pyinstaller"], check=True)
    places = ["--workpath", str(ROOT / "build"), "--distpath", str(FOLDER.parent), str(scripts / "planefit.spec")]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", *places], check=True
    )


def prepare_trial() -> None:
    shutil.rmtree(TRIAL, ignore_errors=True)
    (TRIAL / "bin").mkdir(parents=True)
    if sys.platform == "linux":
        for program in filter(None, map(shutil.which, XVFB_RUN_NEEDS)):
            (TRIAL / "bin" / Path(program).name).symlink_to(program)


def bundled(*arguments: str, program: str = "planefit", status: int = 0) -> bytes:
    """What it prints, or its message where `status` is 1. There is no Python on its path."""
    environment = {"HOME": str(TRIAL), "PATH": str(TRIAL / "bin"), "LANG": "C.UTF-8"}
    if sys.platform == "win32":
        environment = os.environ | environment
    command = [str(FOLDER / program), *arguments]
    done = subprocess.run(command, cwd=TRIAL, env=environment, capture_output=True, timeout=600)
    assert done.returncode == status, f"{command}: {done.stderr.decode(errors='replace')}"
    return done.stderr if status else done.stdout


def fitted(*arguments: str) -> Any:
    return json.loads(bundled("fit", *arguments, "--json"))


def try_formats() -> None:
    sales = pl.DataFrame({"広告費": [1, 2, 3, 4], "売上": [3, 5, 8, 9]})
    sales.write_csv(TRIAL / "sales.csv")
    (TRIAL / "shift_jis.csv").write_bytes(sales.write_csv().encode("cp932"))
    sales.write_excel(TRIAL / "sales.xlsx")
    pyreadstat.write_sav(sales, TRIAL / "sales.sav")
    for name in ("sales.csv", "shift_jis.csv", "sales.xlsx", "sales.sav"):
        slope = fitted(name, "--target", "売上")["terms"][1]["estimate"]
        assert math.isclose(slope, 10.5 / 5), f"The slope of {name} is not Sxy / Sxx."


def try_models() -> None:
    """Each loads a library that a plain fit does not: holidays, scipy.linalg and scipy.optimize."""
    days = [date(2024, 1, 1) + timedelta(number) for number in range(200)]
    visits = [100 + number * 37 % 11 for number in range(200)]
    pl.DataFrame({"day": days, "visits": visits}).write_csv(TRIAL / "visits.csv")
    forecast = fitted("visits.csv", "--time", "day", "--holidays", "JP", "--periods", "7")
    assert len(forecast["predictions"]) == 7, "There is no forecast over time."

    pl.DataFrame({"hours": range(8), "passed": [0] * 4 + [1] * 4}).write_csv(TRIAL / "separated.csv")
    message = bundled("fit", "separated.csv", "--language", "en", status=1)
    assert message.startswith(b"planefit: Separation"), message

    assert fitted(str(SAMPLES / "made_up_house_prices.csv"), "--suggest")["validated_rmse"], "Nothing is suggested."


def try_drawing() -> None:
    bundled("report", "sales.csv", "--output", "report.html", "--language", "ja")
    assert "決定係数" in (TRIAL / "report.html").read_text("utf-8"), "There is no Japanese."
    bundled("report", "sales.csv", "--output", "report.pdf")
    bundled("--screenshot", "window.png", program="planefit-window")
    assert all((TRIAL / name).stat().st_size for name in ("report.pdf", "window.png")), "Nothing was drawn."


if __name__ == "__main__":
    build()
    prepare_trial()
    try_formats()
    try_models()
    try_drawing()
    size = sum(path.lstat().st_size for path in FOLDER.rglob("*"))
    print(f"Built {FOLDER}, {size / 1e6:.0f} MB. See what it drew in {TRIAL}.")
