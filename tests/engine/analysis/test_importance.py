import numpy as np
from pytest import approx

from engine import fit
from engine.data.table import Table
from engine.scene.shown_rows import ShownRows


def made_up():
    random = np.random.default_rng(3)
    noise, weak, strong, medium = random.normal(size=(4, 200))
    twin = noise + 1e-3 * random.normal(size=200)
    y = 0.3 * weak + 2 * strong - medium + random.normal(size=200)
    return {"noise": noise, "twin": twin, "weak": weak, "strong": 100 + strong / 50, "medium": medium, "y": y}


def r_squared(y, features):
    return 1 - np.linalg.lstsq(np.column_stack([np.ones(len(y)), *features]), y)[1][0] / len(y) / y.var()


def test_a_suppressor_counts_and_features_that_cancel_do_not():
    shared, signal, error, counter, wobble = np.random.default_rng(5).normal(size=(5, 200))
    columns = {"a": counter, "b": counter + 1e-4 * wobble, "main": signal + shared, "suppressor": shared}
    y = signal + 0.3 * counter + 0.1 * wobble + 0.3 * error
    a, b, main, suppressor = fit(Table.from_columns(columns | {"y": y})).importances.values()
    assert min(main, suppressor) > 0.25 > a + b


def test_a_share_is_pratts_measure_between_what_a_feature_adds_and_explains_alone():
    *features, y = made_up().values()
    slopes = np.linalg.lstsq(np.column_stack([np.ones(200), *features]), y)[0][1:]
    expected = [slope * x.std() / y.std() * np.corrcoef(x, y)[0, 1] for slope, x in zip(slopes, features, strict=True)]
    whole = r_squared(y, features)
    added = [whole - r_squared(y, [other for other in features if other is not x]) for x in features]
    kept = np.clip(expected, added, np.maximum(added, [r_squared(y, [x]) for x in features]))
    assert list(fit(Table.from_columns(made_up())).importances.values()) == approx(kept / kept.sum() * whole)


def test_the_scene_starts_on_the_two_features_that_matter_most():
    columns = made_up()
    del columns["twin"]
    table = Table.from_columns(columns)
    assert [table.column(column).name for column in ShownRows(fit(table)).columns] == ["strong", "medium", "y"]
