"""`planefit fit` as a whole process, beside a script and gretl. polars reads on every core, and they on one."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .measure import Row, agree, duration, faster, made_up, ratio, within
from .processes import GRETL, frame_of, gretl_command, gretl_figures, planefit, quickest, script_command, without_gretl

SCRIPT = "a pandas and statsmodels script"
# scikit-learn is given the powers of standardised columns, as it cannot fit the plain ones.
_DEGREE_10 = """
import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
x = pd.read_csv(sys.argv[1])
y, z = x.pop("y"), ((x - x.mean()) / x.std()).to_numpy()
powers = np.hstack(np.cumprod([z] * 10, axis=0))
powers /= powers.std(axis=0)
print(np.std(y - LinearRegression().fit(powers, y).predict(powers)))
"""


def rows():
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        yield from long_table(path)

        frame_of(*made_up(8, 2)).write_csv(path)
        ours, script = quickest(planefit("fit", path, "--json"), script_command(path), repeats=5)
        agree(ours.figures, script.record[:2])
        yield compared("`planefit fit`, 8 rows", SCRIPT, ours, script, 3)
        yield from wide_tables(path)
        yield degrees(path)
        yield printed_forecasts(path)


def long_table(path):
    work = "`planefit fit`, a 900,000 × 11 CSV"
    frame_of(*made_up(900_000, 10)).write_csv(path, float_precision=6)
    peers = [script_command(path), *([gretl_command(path)] if GRETL else [])]
    ours, script, *gretl = quickest(planefit("fit", path, "--json"), *peers, repeats=7)
    agree(ours.figures, script.record[:2])
    yield compared(work, SCRIPT, ours, script, 4)
    if GRETL:
        agree(ours.figures, gretl_figures(gretl[0])[:2])
    yield compared(work, "`gretlcli`", ours, gretl[0], 3) if GRETL else without_gretl(work)
    result = f"{ours.megabytes:,.0f} MB against {script.megabytes:,.0f} MB"
    yield Row(f"{work}, peak memory", SCRIPT, result, "no more", ours.megabytes <= script.megabytes)


def wide_tables(path):
    x, y = made_up(10**4, 999)
    x = (x - x.mean(axis=0)) / x.std(axis=0) + 5
    for kind, noise in {"dependent": 0, "nearly dependent": 1e-5}.items():
        x[:, 500] = x[:, 0] + x[:, 1] + noise * np.random.default_rng(1).normal(size=len(y))
        frame_of(x, y).write_csv(path)
        ours, script = quickest(planefit("fit", path, "--json"), script_command(path), repeats=1)
        assert np.isnan(ours.figures[0, 501]) == (not noise)
        # Of dependent columns Planefit drops the last, where statsmodels shares their effect out.
        apart = [] if noise else [1, 2, 501]
        agree(np.delete(ours.figures, apart, axis=1), np.delete(script.record[:2], apart, axis=1), 1e-5)
        yield compared(f"`planefit fit`, 1e4 × 1,000, one column {kind}", SCRIPT, ours, script)


def degrees(path):
    frame_of(*made_up(200_000, 10)).write_csv(path)
    ours, script = quickest(
        planefit("fit", path, "--json", "--compare", "degrees"), [sys.executable, "-c", _DEGREE_10, path]
    )
    agree(ours.record["comparison"]["models"][-1]["rmse"], script.record, 1e-6)
    beside = "a script with one scikit-learn fit of degree 10"
    return within("`--compare degrees`, 200,000 × 10", beside, ours.seconds, script.seconds, 3)


def printed_forecasts(path):
    x, y = made_up(10**6, 10)
    frame_of(x, np.where(np.arange(len(y)) % 2, y, np.nan)).fill_nan(None).write_csv(path)
    (ours,) = quickest(planefit("fit", path))
    lines = len(ours.output.splitlines())
    result, met = f"{duration(ours.seconds)}, {lines:,} lines", lines < 500 and b"--output" in ours.output
    return Row("Printing 500,000 forecasts", "", result, "the first ones, and a pointer to `--output`", met)


def compared(work, beside, ours, theirs, target=None):
    row = faster(work, beside, ours.seconds, theirs.seconds, target)
    row.result += f"; {ratio(theirs.processor_seconds / ours.processor_seconds)} by processor time"
    return row
