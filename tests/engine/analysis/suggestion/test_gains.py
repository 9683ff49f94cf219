"""What an unused column would gain, against fitting the model again with it. The data is made up."""

from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.analysis.suggestion.gains import gains
from engine.data.column import Column
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec


def table_for(family, rows=600):
    random = np.random.default_rng(2)
    used, noise, bend, gappy = random.normal(size=(4, rows))
    size, zone, day = random.lognormal(0, 1, rows), random.integers(0, 3, rows), 45000.0 + random.integers(0, 99, rows)
    twin = used + random.normal(size=rows)
    eta = 0.4 * (used + twin + np.log(size) * 1.5 - bend**2 + zone + gappy + 3 * (day % 7 == 0))
    y = {
        "linear": np.exp(eta + 0.3 * random.normal(size=rows)),
        "logistic": 1.0 * (eta * 2 + random.logistic(size=rows) > 0),
        "poisson": random.poisson(np.exp(eta) * (weights := 1 + np.arange(rows) % 3)),
    }[family]
    columns = {"y": y, "used": used, "w": weights, "twin": twin, "noise": noise, "size": size, "bend": bend}
    columns |= {"zone": np.array(list("abc"))[zone], "gappy": np.where(np.arange(rows) % 5, gappy, np.nan)}
    return Table.of(
        [*Table.from_columns(columns | {"id": np.arange(rows)}).columns, Column(0, "day", day, kind="date")]
    )


def error(analysis):
    fit, family = analysis.fit, analysis.spec.family
    deviance = fit.residual_squares if family == "linear" else fit.deviance
    return (deviance / fit.freedom**2) ** (1 if family == "logistic" else 0.5)


@pytest.mark.parametrize(
    ("options", "rows", "tolerance"),
    [
        ({"log_target": True, "weights": 2}, 600, 1e-9),
        ({"log_target": True, "intercept": False}, 600, 1e-9),
        ({"family": "logistic"}, 600, 0.002),
        ({"family": "poisson", "exposure": 2}, 600, 0.002),
        ({"log_target": True}, 20_000, 0.015),
    ],
)
def test_gains_are_those_of_refitting(options, rows, tolerance):
    spec = ModelSpec(0, (Feature(1),), missing="fill", **options)
    table = table_for(spec.family, rows)
    before = analyse(table, spec)
    found = {table.column(column).name: gain for column, gain in gains(before).items()}
    for gain in found.values():
        after = analyse(table, replace(spec, features=(*spec.features, gain.feature)))
        assert gain.share == pytest.approx(max(0, 1 - error(after) / error(before)), abs=tolerance)
    assert set(found) - {"w"} == {"twin", "noise", "size", "bend", "zone", "gappy", "day"}
    if spec.intercept:
        assert found["noise"].share < 0.01
        assert found["bend"].feature.spline
        assert found["size"].feature.log or spec.family == "poisson"
        assert found["day"].feature.season == "weekday"


def test_a_column_that_the_model_already_spans_gains_nothing():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    flag = 1.0 * (x > 0)
    table = Table.from_columns({"y": flag + noise, "flag": flag, "other": 1 - flag})
    assert gains(analyse(table, ModelSpec(0, (Feature(1),))))[2].share == pytest.approx(0, abs=1e-12)
