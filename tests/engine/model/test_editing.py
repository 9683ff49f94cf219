import msgspec
import numpy as np
import pytest

from engine.data.table import Table
from engine.model.editing import features_taking, requested_model, toggling, using_every_number
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal

A, KIND, W, Y = range(4)


@pytest.fixture
def table():
    numbers = np.random.default_rng(0).uniform(1, 2, (3, 8))
    table = Table.from_columns({"a": numbers[0], "kind": np.resize(["p", "q"], 8), "w": numbers[1], "y": numbers[2]})
    assert [column.id for column in table.columns] == [A, KIND, W, Y]
    return table


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("penalty", "Ridge"),
        ("errors", "nonrobust"),
        ("intercept", "no"),
        ("interactions", "a:w"),
        ("level", 95),
        ("level", "0.9"),
        ("strength", "auto"),
        ("strength", -1),
        ("strength", float("nan")),
        ("degree", 0),
        ("degree", 2.5),
    ],
)
def test_an_unknown_value_is_rejected_by_name(table, name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        requested_model(table, None, **{"penalty": "ridge", name: value})


def test_numpy_scalars_are_known_values(table):
    options = {"degree": np.int64(2), "strength": np.float32(0.5), "intercept": np.False_, "penalty": "ridge"}
    assert requested_model(table, None, **options) == ModelSpec(
        Y, (Feature(A, 2), Feature(W, 2)), intercept=False, penalty="ridge", strength=0.5
    )


def test_a_new_target_stops_being_a_feature_or_the_weights(table):
    spec = ModelSpec(Y, (Feature(A),), weights=W)
    assert spec.predicting(A) == ModelSpec(A, weights=W)
    assert spec.predicting(W) == requested_model(table, spec, target="w") == ModelSpec(W, (Feature(A),))


def test_features_keep_their_options_as_others_come_and_go(table):
    logged = Feature(W, 2, log=True)
    spec = ModelSpec(Y, (logged,))
    assert toggling(table, spec, KIND).features == (Feature(KIND), logged)
    assert toggling(table, spec, W).features == ()
    assert using_every_number(table, spec).features == (Feature(A), logged)
    assert requested_model(table, spec, features=["w", "a", "w"]).features == (logged, Feature(A))


def test_an_option_reaches_only_the_kinds_that_take_it(table):
    spec = requested_model(table, None, features=["a", "kind"], degree=3, reference={"kind": "q"})
    assert spec.features == (Feature(A, 3), Feature(KIND, reference="q"))
    assert features_taking(table, spec, "log") == [A]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"log": ["kind"]}, "holds text"),
        ({"log": ["w"]}, "not among the features"),
        ({"reference": {"a": "p"}}, "no category"),
        ({"reference": {"kind": "r"}}, "level “r”"),
        ({"strength": 1}, "needs --penalty"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(table, options, words):
    with pytest.raises(Refusal, match=words):
        requested_model(table, None, features=["a", "kind"], **options)


def test_the_model_of_a_version_1_project_is_read():
    text = """{"target": 3, "features": [{"column": 0, "degree": 2, "log": true, "reference": null},
        {"column": 1, "degree": 2, "log": false, "reference": "q"}], "intercept": true, "interactions": true,
        "weights": 2, "penalty": "lasso", "strength": 0.5, "errors": "hc3", "level": 0.9}"""
    features = Feature(A, 2, log=True), Feature(KIND, 2, reference="q")
    assert msgspec.json.decode(text, type=ModelSpec) == ModelSpec(Y, features, True, True, W, "lasso", 0.5, "hc3", 0.9)
