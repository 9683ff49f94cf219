"""The search, on made-up tables whose true models are known."""

from dataclasses import replace

import numpy as np
import pytest

from engine import Table, read_table
from engine.analysis.analysis import analyse
from engine.analysis.suggestion.search import suggest
from engine.model.default_model import choose_model
from engine.model.formula.writing import formula_of
from engine.progress import Cancelled, listener


def searched(columns, **options):
    table = Table.from_columns(columns)
    return table, suggest(table, replace(choose_model(table, "y"), **options))


def names(table, found):
    return {table.column(column).name for column in found.spec.feature_columns}


def prices(rows=400, seed=0):
    random = np.random.default_rng(seed)
    area, age = random.lognormal(4, 0.6, rows), random.uniform(0, 50, rows)
    zone = random.choice(["east", "west", "north"], rows)
    log = np.log(area) + ((age - 30) / 30) ** 2 + 0.4 * (zone == "west") + random.normal(0, 0.1, rows)
    return {"area": area, "age": age, "zone": zone, "noise": random.normal(size=rows), "y": np.exp(log)}


def forecasts(columns, spec, **new):
    count = len(next(iter(new.values())))
    analysis = analyse(
        Table.from_columns({n: np.append(c, new.get(n, [np.nan] * count)) for n, c in columns.items()}), spec
    )
    assert len(analysis.forecasts.rows) == count
    return analysis.forecasts


def test_it_finds_a_logarithm_a_curve_and_a_category_and_the_same_again():
    table, found = searched(prices())
    formula = formula_of(table, found.spec)
    assert names(table, found) == {"area", "age", "zone"}
    assert formula.startswith("log(y) ~ log(clip(area") and "spline(clip(age)" in formula
    assert [step.size for step in found.steps] == [0, 1, 2, 3]
    assert found.error.rmse < found.before.rmse / 2
    assert searched(prices())[1].spec == found.spec
    assert found.spec.penalty == "none"


def test_odd_new_rows_get_sane_forecasts():
    columns = prices()
    new = {"area": [0, -5, 1e9, np.nan, 60], "age": [20, 20, 1e6, 20, 20], "zone": ["east"] * 4 + ["moon"]}
    found = forecasts(columns, searched(columns)[1].spec, **new, noise=[0] * 5)
    assert (found.values > columns["y"].min() / 5).all() and (found.values < 5 * columns["y"].max()).all()
    assert found.extrapolated[:3].all()


def test_a_slip_in_one_of_two_collinear_columns_gets_a_sane_forecast():
    random = np.random.default_rng(9)
    a = random.normal(size=600)
    b = a + random.normal(0, 0.05, 600)
    columns = {"a": a, "b": b, "y": np.exp(a + 0.1 * a * b + (a - b) + random.normal(0, 0.05, 600))}
    found = forecasts(columns, searched(columns)[1].spec, a=[50.0, 0.0], b=[0.0, 50.0])
    assert (found.values < 100 * columns["y"].max()).all()


@pytest.mark.parametrize(("noise", "at"), [(1, 100), (8, 19)])
def test_a_line_carries_on(noise, at):
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 500)
    columns = {"x": x, "y": 3 * x - 10 + random.normal(0, noise, 500)}
    assert forecasts(columns, searched(columns)[1].spec, x=[at]).values == pytest.approx([3 * at - 10], rel=0.1)


@pytest.mark.parametrize(("rows", "width"), [(40, 10), (200, 20), (100, 150)])
@pytest.mark.parametrize("skewed", [False, True])
def test_noise_gives_nothing(rows, width, skewed):
    random = np.random.default_rng(rows)
    y = random.lognormal(size=rows) if skewed else random.normal(size=rows)
    found = searched({f"x{k}": random.normal(size=rows) for k in range(width)} | {"y": y})[1]
    assert not found.found and not found.spec.log_target
    assert found.error.rmse == pytest.approx(y.std(), rel=0.08)


def test_a_product_is_found_and_the_error_is_that_of_the_noise():
    random = np.random.default_rng(2)
    a, b, c = random.normal(size=(3, 1500))
    table, found = searched({"a": a, "b": b, "c": c, "y": a + b + a * b + random.normal(0, 2, 1500)})
    assert names(table, found) == {"a", "b"} and len(found.spec.products) == 1
    assert found.error.rmse == pytest.approx(2, rel=0.05)


def test_insisted_and_barred_columns():
    table, found = searched(prices(), insisted=(3,), barred=(0,))
    assert names(table, found) == {"age", "zone", "noise"}
    assert all(3 in step.spec.feature_columns for step in found.steps)


def test_yes_or_no_is_judged_by_log_loss():
    random = np.random.default_rng(3)
    x, other = random.normal(size=(2, 1500))
    chance = 1 / (1 + np.exp(1 - x * x))
    table, found = searched({"x": x, "other": other, "y": 1.0 * (random.random(1500) < chance)})
    assert names(table, found) == {"x"} and found.spec.features[0].spline
    entropy = -np.mean(chance * np.log(chance) + (1 - chance) * np.log1p(-chance))
    assert found.error.log_loss == pytest.approx(entropy, rel=0.05)


def test_separated_rows_still_get_a_model():
    x, z = np.random.default_rng(4).normal(size=(2, 200))
    table, found = searched({"x": x, "z": z, "y": 1.0 * (x + z > 0)})
    assert np.mean((analyse(table, found.spec).fitted > 0.5) == (x + z > 0)) > 0.95


def test_counts_with_an_exposure():
    random = np.random.default_rng(5)
    x, other, years = *random.normal(size=(2, 600)), random.uniform(1, 30, 600)
    columns = {"x": x, "other": other, "years": years, "y": random.poisson(years * np.exp(0.5 * x - 1))}
    table, found = searched(columns, family="poisson", exposure=2, features=())
    assert names(table, found) == {"x"}
    assert analyse(table, found.spec).estimates == pytest.approx([-1, 0.5], abs=0.05)


def test_rows_of_little_weight_count_for_little():
    random = np.random.default_rng(6)
    a, b, noise = random.normal(size=(3, 400))
    heavy = np.arange(400) % 2 == 0
    columns = {"a": a, "b": b, "w": np.where(heavy, 1, 1e-6), "y": np.where(heavy, a, 5 * b) + noise / 2}
    table, found = searched(columns, weights=2, features=())
    assert names(table, found) == {"a"}
    assert found.error.rmse == pytest.approx(0.5, rel=0.12)


def test_what_only_tells_clusters_apart_is_not_suggested():
    random = np.random.default_rng(7)
    school = np.arange(600) // 30
    columns = {f"x{k}": random.normal(size=20)[school] for k in range(6)}
    columns |= {"school": school, "y": random.normal(size=20)[school] + random.normal(0, 0.3, 600)}
    found = searched(columns, cluster=6, features=())[1]
    assert found.validation.kind == "cluster" and not found.found


def test_dates_are_validated_in_time_order():
    random = np.random.default_rng(8)
    x = random.normal(size=300)
    later = np.arange(300) >= 150
    table = Table.from_columns({"day": 45000.0 + np.arange(300), "x": x, "y": 4 * x + random.normal(0, 1 + 2 * later)})
    table = table.with_column(replace(table.named("day"), kind="date"))
    found = suggest(table, choose_model(table, "y"))
    assert (found.validation.kind, found.validation.column) == ("time", "day")
    assert found.error.rmse == pytest.approx(3, rel=0.15)


def test_a_long_table_is_sampled():
    table, found = searched(prices(21_000))
    assert found.validation.sampled and names(table, found) == {"area", "age", "zone"}


def test_a_cancelled_search_has_handed_over_its_best():
    table, kept = Table.from_columns(prices()), []

    def cancel(_fraction):
        if kept:
            raise Cancelled

    token = listener.set(cancel)
    try:
        with pytest.raises(Cancelled):
            suggest(table, choose_model(table, "y"), keep=kept.append)
    finally:
        listener.reset(token)
    assert names(table, kept[-1]) == {"area", "age", "zone"}


@pytest.mark.parametrize("y", [[1], [1, 2], [2, 5, 3], [4, 4, 4, 4, 4, 4], [0, 1, 0, 1, 1]])
def test_too_little_data_gives_nothing(y):
    assert not searched({"x": np.cos(np.arange(len(y))), "y": y})[1].found


def test_a_forecast_follows_the_feature_that_sets_the_scale_beyond_the_data():
    random = np.random.default_rng(0)
    size, noise = np.exp(random.uniform(1, 7, 500)), random.normal(0, 0.03, 500)
    columns = {"size": size, "y": (3 * size + 50) * np.exp(noise)}
    spec = searched(columns)[1].spec
    assert forecasts(columns, spec, size=[1600]).values == pytest.approx([4850], rel=0.1)


def test_a_long_tables_model_is_judged_though_it_has_a_barred_column():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 21_000))
    table = Table.from_columns({"a": a, "b": b, "y": a + b + noise})
    found = suggest(table, choose_model(table, "y").barring(table.named("b").id))
    assert (found.before.rmse, found.error.rmse) == pytest.approx((1, 2**0.5), rel=0.03)


@pytest.mark.parametrize("cell", ["[", ""])
def test_a_curve_is_found_in_a_column_with_an_unreadable_or_blank_cell(cell, tmp_path):
    ages, noise = np.random.default_rng(0).uniform(0, 50, (2, 400))
    rows = [f"{age:.2f},{(age - 30) ** 2 + error:.1f}" for age, error in zip(ages, noise, strict=True)]
    (path := tmp_path / "ages.csv").write_text("\n".join(["age,y", *rows, f"{cell},200"]))
    table = read_table(path)
    [age] = suggest(table, choose_model(table, "y")).spec.features
    assert age.spline
