"""Forecasts over time: monthly series beside statsforecast's AutoETS, and long runs of days."""

import tracemalloc

import numpy as np
from statsforecast.models import AutoETS

from engine.python.interface import fit

from .measure import Row, agree, best_of, duration, faster, ratio, within


def rows():
    monthly = [sales(np.datetime64("2010-01") + np.arange(count), 12) for count in range(48, 133, 12)]
    (ours, theirs), (mine, ets) = best_of(
        lambda: [forecast(data, 12) for data in monthly],
        lambda: [AutoETS(12).fit(data["sales"]).predict(12, level=[95])["mean"] for data in monthly],
    )
    agree(mine, ets, 0.15)
    work = "A monthly series of 4 to 11 years, from arrays to forecasts with limits"
    yield faster(work, "statsforecast's `AutoETS`", ours / len(monthly), theirs / len(monthly), 10)

    short, long = (sales(np.datetime64("1950-01-01") + np.arange(count), 7) for count in (7305, 73_050))
    (twenty, tested, more), _answers = best_of(
        lambda: forecast(short, 28),
        lambda: fit(short, target="sales", time="date", periods=28)._answer.analysis.series.backtest,
        lambda: forecast(long, 28),
    )
    yield Row("Twenty years of days", "", duration(twenty), "250 ms", twenty <= 0.25)
    yield Row("The same, with its back-test", "", duration(tested))
    yield within("Ten times the days", "twenty years", more, twenty, 12)
    growth = peak_memory(long) / peak_memory(short)
    yield Row("Ten times the days", "twenty years", f"{ratio(growth)} the memory", "within 12x", growth <= 12)


def sales(dates, cycle):
    """Made up: growth, seasons, a drifting level and noise."""
    random, periods = np.random.default_rng(len(dates)), np.arange(len(dates))
    level = 7 + 0.3 * periods / len(dates) + random.normal(0, 0.1 / len(dates) ** 0.5, len(dates)).cumsum()
    scaled = level + random.normal(0, 0.15, cycle)[periods % cycle] + random.normal(0, 0.04, len(dates))
    return {"date": dates, "sales": np.exp(scaled)}


def forecast(data, periods):
    return fit(data, target="sales", time="date", periods=periods).predict()["value"]


def peak_memory(data):
    tracemalloc.start()
    forecast(data, 28)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
