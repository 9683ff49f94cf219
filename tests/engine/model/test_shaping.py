import numpy as np
import pytest

from engine.data.table import Table
from engine.model.editing import toggling, with_formula
from engine.model.formula.writing import formula_of, part_text
from engine.model.shaping import products_on_offer, reshaped, terms_in_brief, toggling_lag, toggling_product
from engine.model.spec import Feature, ModelSpec, Product

TABLE = Table.from_columns(dict(zip("abcy", np.random.default_rng(0).uniform(1, 2, (4, 8)), strict=True)))
A, B, C, Y = range(4)
AB = Product((Feature(A), Feature(B)))


def model(side):
    return with_formula(TABLE, ModelSpec(), "y ~ " + side)


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("a + lag(a, 1) + a:c + c", lambda spec: toggling(TABLE, spec, B), "a + lag(a, 1) + b + a:c + c"),
        ("a + b + a:c + log(a) + b:c + c", lambda spec: toggling(TABLE, spec, A), "b + b:c + c"),
        ("a + a:b", lambda spec: toggling(TABLE, spec, B), "a"),
        ("a + lag(y, 1)", lambda spec: toggling(TABLE, spec, Y), "a"),
        ("a + lag(y, 1)", lambda spec: spec.predicting(Y), "a + lag(y, 1)"),
        ("a + a:b", lambda spec: spec.adding(B), "a + b + a:b"),
        ("a + a:b + c", lambda spec: spec.weighted_by(B), "a + c"),
        ("a + b + log(a) + a:b + c + a:c", lambda spec: spec.using([B, A]), "b + a + log(a) + a:b"),
        ("a + lag(a, 1) + b", lambda spec: spec.with_next_power([A]), "a + a^2 + lag(a, 1) + b"),
        ("a + spline(b, 3) + a^2 + a:c", lambda spec: spec.with_degree(1), "a + spline(b, 3) + a:c"),
        (
            "a + a^2 + lag(a, 1) + a:b",
            lambda spec: reshaped(TABLE, spec, Feature(A, log=True)),
            "log(a) + log(lag(a, 1)) + log(a):b",
        ),
        ("a + log(a) + a:b", lambda spec: reshaped(TABLE, spec, Feature(A, 2)), "a + a^2 + a:b"),
        ("b", lambda spec: reshaped(TABLE, spec, Feature(A, category=True)), "category(a) + b"),
        ("log(a) + b", lambda spec: toggling_lag(TABLE, spec, A, 2), "log(a) + log(lag(a, 2)) + b"),
        ("a + lag(a, 1) + a:b", lambda spec: toggling_lag(TABLE, spec, A, 0), "lag(a, 1)"),
        ("a + b", lambda spec: toggling_product(spec, AB), "a + b + a:b"),
        ("a + b + b:a", lambda spec: toggling_product(spec, AB), "a + b"),
        ("(a + b + c)^2", lambda spec: toggling_product(spec, AB), "a + b + c + a:c + b:c"),
    ],
)
def test_an_edit_reaches_every_term_of_its_column_and_no_other(before, edit, after):
    assert formula_of(TABLE, edit(model(before))) == "y ~ " + after


def test_the_products_on_offer_include_those_that_were_typed():
    offered = products_on_offer(model("a + a^2 + b + c + b:a + a:b:c"), A)
    assert {part_text(TABLE, p): used for p, used in offered.items()} == {"b:a": True, "a:c": False, "a:b:c": True}


def test_terms_in_brief():
    spec = model("log(a) + log(lag(a, 1)) + spline(b, 4) + a:b + c")
    briefs = [terms_in_brief(TABLE, spec, column) for column in (A, B, C)]
    assert briefs == ["log · lag 0, 1 · product", "spline 4 · product", ""]
