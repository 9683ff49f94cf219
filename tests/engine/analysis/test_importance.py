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


def test_a_share_is_the_standardised_coefficient_times_the_correlation():
    *features, y = made_up().values()
    slopes = np.linalg.lstsq(np.column_stack([np.ones(200), *features]), y)[0][1:]
    expected = [slope * x.std() / y.std() * np.corrcoef(x, y)[0, 1] for slope, x in zip(slopes, features, strict=True)]
    assert list(fit(Table.from_columns(made_up())).importances.values()) == approx(np.clip(expected, 0, 1))


def test_the_scene_starts_on_the_two_features_that_matter_most():
    columns = made_up()
    del columns["twin"]
    table = Table.from_columns(columns)
    assert [table.column(column).name for column in ShownRows(fit(table)).columns] == ["strong", "medium", "y"]
