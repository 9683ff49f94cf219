"""Each feature of the command line, as a whole process, at four sizes. `lstsq` checks the estimates."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from engine.project.archive import save_project
from engine.project.open import open_file

from .measure import Row, agree, duration, made_up
from .processes import frame_of, planefit, run

SIZES = {"8": 8, "1e3": 10**3, "1e5": 10**5, "1e6": 10**6}


def rows():
    seconds = defaultdict(dict)
    for size, count in SIZES.items():
        with TemporaryDirectory() as folder:
            for work, finished in features(Path(folder), count):
                seconds[work][size] = max(finished.seconds, seconds[work].get(size, 0))
    for work, times in seconds.items():
        yield Row(f"{work}, at {' / '.join(times)} rows", "", " / ".join(map(duration, times.values())))


def features(folder, count):
    x, y = made_up(count, min(10, count // 4), seed=count)
    frame, path, truth = frame_of(x, y), folder / "table.csv", least_squares(x, y)
    frame.write_csv(path)
    described = run(planefit("describe", path, "--json"))
    agree([column["mean"] for column in described.record["columns"]], [*x.mean(axis=0), y.mean()])
    yield "`describe`", described
    yield "`fit`", fitted(path, truth)
    for method in "batch", "momentum", "nesterov", "adam", "conjugate":
        yield "The slowest method on all rows, to convergence", fitted(path, truth, "--method", method)
    for method in "minibatch", "stochastic":
        finished = run(planefit("fit", path, "--json", "--method", method, "--steps", "100000"))
        agree(finished.record["rmse"], np.std(y - x @ truth[1:]), 0.05)
        yield "The slower method that samples rows, 100,000 steps", finished
    yield "`--diagnostics`", fitted(path, truth, "--diagnostics")
    yield "`--compare features`", fitted(path, truth, "--compare", "features")
    finished = run(planefit("fit", path, "--json", "--penalty", "lasso"))
    assert finished.record["rmse"] >= np.std(y - x @ truth[1:])
    yield "`--penalty lasso`, cross-validated", finished

    frame.write_parquet(other := folder / "table.parquet")
    yield "The slower of Parquet and a project", fitted(other, truth)
    save_project(other := folder / "table.planefit", open_file(path).project)
    yield "The slower of Parquet and a project", fitted(other, truth)
    if count <= 10**5:
        frame.write_excel(other := folder / "table.xlsx")
        yield "An xlsx workbook", fitted(other, truth)
        wide = made_up(count, 100, seed=count)
        frame_of(*wide).write_csv(path)
        if count > 100:
            yield "100 features", fitted(path, least_squares(*wide))
    yield from forecasts(path, x, y)
    yield "A CP932 export with a title, yen, gaps, a category and weights; HC3", messy(path, x, y)


def forecasts(path, x, y):
    known = len(y) // 2
    frame_of(x, np.where(np.arange(len(y)) < known, y, np.nan)).fill_nan(None).write_csv(path)
    truth = least_squares(x[:known], y[:known])
    finished = fitted(path, truth)
    agree([row["value"] for row in finished.record["predictions"]], truth[0] + x[known:] @ truth[1:], 1e-5)
    yield "Half the rows forecast, as JSON", finished
    finished = run(planefit("fit", path, "--output", output := path.with_name("forecasts.csv")))
    assert output.read_bytes().count(b"\n") == len(y) - known + 1
    yield "Half the rows forecast, with `--output`", finished


def messy(path, x, y):
    rows = np.arange(len(y))
    shops, weights, gaps, yen = rows % 2, 1 + rows % 3, rows % 1000 == 999, np.round(1000 * y)
    frame = frame_of(x, y).with_columns(
        x0=pl.when(pl.Series(gaps)).then(pl.lit("不明")).otherwise(pl.col("x0").cast(pl.String)),
        y=pl.Series([f"{amount:,.0f}円".replace("-", "▲") for amount in yen]),
        店舗=pl.Series(["大阪", "東京"]).gather(shops),
        重み=weights,
    )
    path.write_bytes(("売上の一覧（架空のデータ）\r\n\r\n" + frame.write_csv(line_terminator="\r\n")).encode("cp932"))
    truth = least_squares(np.column_stack([x, shops]), yen, weights * ~gaps)
    names = [name for name in frame.columns if name not in ("y", "重み")]
    return fitted(path, truth, "--target", "y", "--weights", "重み", "--errors", "hc3", "--features", *names)


def fitted(path, truth, *options):
    finished = run(planefit("fit", path, "--json", *options))
    agree(finished.figures[0], truth, 1e-5)
    return finished


def least_squares(x, y, weights=1):
    roots = np.sqrt(weights) * np.ones(len(y))
    return np.linalg.lstsq(np.column_stack([roots, x * roots[:, None]]), y * roots)[0]
