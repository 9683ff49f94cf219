from dataclasses import replace

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engine.analysis.analysis import analyse
from engine.cli.arguments import parse_arguments
from engine.data.table import Table
from engine.from_options import opened_with, requested_outcome
from engine.model.editing import requested_model, with_formula
from engine.model.formula.writing import all_pairs, formula_of
from engine.model.shaping import toggling_product
from engine.model.spec import Feature, ModelSpec, Product, factors_of
from engine.problems import Refusal
from engine.python.interface import fit

NUMBERS = "y", "a", "b", "c", "floor area", "Sepal.Length", "価格（万円）", "面積"
NUMBERS += "log(a)", "x[1]", "2020", "log", "a+b", "a)"
RANDOM = np.random.default_rng(0)
DATA = {name: RANDOM.uniform(1, 2, 40) for name in NUMBERS} | {"zone": np.resize(["p", "q", 'r "s"'], 40)}
DATA["2020"] = np.resize([1, 1.5, 2], 40)
TABLE = Table.from_columns(DATA)
Y, A, B, C = range(4)
ZONE = TABLE.named("zone").id


def read(text, spec=None):
    return with_formula(TABLE, spec or ModelSpec(), text)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("y~a*b", "y ~ a + b + a:b"),
        ("y ~ a:b + c + b:a + a:a", "y ~ a:b + c + a"),
        ("y ~ a + 0", "y ~ a - 1"),
        ("y ~ -1 + a", "y ~ a - 1"),
        ("y ~ a + -1", "y ~ a - 1"),
        ("y ~ 1", "y ~ 1"),
        ("y ~ (a + b + c)^2", "y ~ (a + b + c)^2"),
        ("y ~ (a + b + c)**2 - a:c", "y ~ a + b + c + a:b + b:c"),
        ("np.log(y) ~ np.power(a, 2) + I(b ** 3) + I(c*c) + I(a*b)", "log(y) ~ a^2 + b^3 + c^2 + a:b"),
        ("y ~ poly(a, 2, raw=TRUE) + a + poly(b, degree = 2):c", "y ~ a + a^2 + poly(b, 2):c"),
        ("y ~ splines::ns(a, df=4) + log(b)^2", "y ~ spline(a, 4) + log(b)^2"),
        ("y ~ as.factor(a) + C(b) + factor(zone)", "y ~ category(a) + category(b) + zone"),
        ("y ~ C(zone, Treatment(reference='q'))", 'y ~ category(zone, ref="q")'),
        ('y ~ relevel(factor(zone), ref = "q")', 'y ~ category(zone, ref="q")'),
        ("y ~ lag(y) + lag(a, 0:2) + b.shift(3)", "y ~ lag(y, 1) + a + lag(a, 1) + lag(a, 2) + lag(b, 3)"),
        ('y ~ `floor area` + Q("a+b") + d$Sepal.Length', "y ~ [floor area] + [a+b] + Sepal.Length"),
        ("Y ~ floor area + floor.area + [log(a)] + log(a) + log", "y ~ [floor area] + [log(a)] + log(a) + log"),
        ("価格（万円）　〜　ｌｏｇ（面積）＋ａ＊ｂ－１", "[価格（万円）] ~ log(面積) + a + b + a:b - 1"),
        ("> m <- lm(y ~ a + # the first\n+   b, data = d)", "y ~ a + b"),
        ("summary(lm(data = d, formula = y ~ a))", "y ~ a"),
        ("model = smf.ols('y ~ a + Q(\"floor area\")', df).fit()", "y ~ a + [floor area]"),
        ("y ~ offset(log(b)) + a", "y ~ a + offset(log(b))"),
    ],
)
def test_spellings(typed, shown):
    assert formula_of(TABLE, read(typed)) == shown


def test_what_the_parts_mean():
    assert read("log(y) ~ a + a^2 + a:b + spline(clip(b), 4) + category(c, pool=5) + lag(a, 2)") == ModelSpec(
        Y,
        (Feature(A, 2), Feature(B, spline=4, clip=True), Feature(C, category=True, pool=5), Feature(A, lag=2)),
        products=(Product((Feature(A), Feature(B)), place=1),),
        log_target=True,
    )


def test_a_dot_is_the_other_usable_columns_and_the_texts():
    labels = {"id": np.arange(40.0), "name": np.array([f"person {k}" for k in range(40)])}
    table = Table.from_columns(labels | {name: DATA[name] for name in ("y", "a", "zone", "b", "c")})
    assert formula_of(table, requested_model(table, None, formula="y ~ . - b", weights="c")) == "y ~ a + zone"


def test_a_call_gives_its_family_weights_and_offset():
    spec = read("glm(y ~ a, family = poisson(link = 'log'), data = d, weights = b, offset = log(c))")
    assert (spec.family, spec.weights, spec.exposure) == ("poisson", B, C)
    assert read("glm(y ~ a, binomial, d)").family == "logistic"
    assert read("lm(y ~ a, d)", spec) == ModelSpec(Y, (Feature(A),))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("y ~ __import__('os')", "no function “__import__”"),
        ("y ~ splin(a, 3)", "nearest are: spline"),
        ("y ~ flor_area", "nearest names are: floor area"),
        ("a + b", "one ~"),
        ("y ~ a ~ b", "one ~"),
        ("y ~ log(a", "ends too soon"),
        ("y ~ a b", "from “b” on"),
        ("y ~ a + (1 | zone)", "from “| zone)” on"),
        ("y^2 ~ a", "Before the ~"),
        ("y ~ a + log(y)", "only with a lag"),
        ("y ~ I(a + b)", "computed column"),
        ("y ~ log(a^2)", "computed column"),
        ("y ~ clip(log(a), 1, 2)", "cannot take “2”"),
        ("y ~ log(a, 10)", "cannot take “10”"),
        ("y ~ poly(a, 2, 3)", "cannot be a term"),
        ("y ~ a^0.5", "whole number"),
        ("y ~ lag(a, -1)", "whole number"),
        ("y ~ spline(a)", "whole number"),
        ("y ~ log(zone)", "holds text"),
        ("y ~ C(zone, Sum)", "level “Sum”"),
        ("y ~ C(a, Sum)", "level “Sum”"),
        ("y ~ offset(a)", "offset(log("),
        ("y ~ a - offset(log(b))", "offset(log("),
        ("lm(y ~ a, data = d, subset = b)", "cannot take “subset = b”"),
        ("lm(y ~ a, data = head(d))", "cannot take “head(d)”"),
        ("glm(y ~ a, family = binomial(link = 'probit'))", "not among the families"),
        ("y ~ " + "(" * 500 + "a" + ")" * 500, "too deeply nested"),
        ("y ~ " + "*".join(f"lag(a, {k})" for k in range(1, 30)), "too many terms"),
        ("y ~ " + "a + " * 60_000 + "b", "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_say_what_is_wrong(typed, said):
    with pytest.raises(Refusal) as refusal:
        read(typed)
    assert said in str(refusal.value)


def test_other_options_change_the_formula_and_a_saved_model_keeps_the_rest():
    saved = ModelSpec(A, (Feature(B),), intercept=False, interactions=True, penalty="ridge", errors="hc3")
    spec = requested_model(TABLE, saved, formula="y ~ a + a:b + spline(c, 3)", log=["a"], degree=2)
    assert formula_of(TABLE, spec) == "y ~ log(a) + log(a)^2 + log(a):b + spline(c, 3)"
    assert (spec.penalty, spec.errors) == ("ridge", "hc3")
    with pytest.raises(Refusal, match="names the target and the features"):
        requested_model(TABLE, None, formula="y ~ a", features=["b"])


EXPRESSIONS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*:/"), inner),
    max_leaves=6,
)


@given(EXPRESSIONS)
@settings(max_examples=60)
def test_operators_give_the_terms_that_patsy_gives(side):
    expected = {frozenset(f.code for f in term.factors) for term in patsy.ModelDesc.from_formula(side).rhs_termlist}
    terms = {frozenset(TABLE.column(f.column).name for f in factors_of(part)) for part in read("y ~ " + side).parts}
    assert terms == expected - {frozenset()}


def features():
    number, lag, flag = st.integers(1, len(NUMBERS) - 1), st.integers(0, 2), st.booleans()
    pool, level = st.sampled_from([0, 5]), st.sampled_from([None, "q", 'r "s"'])
    return st.one_of(
        st.builds(Feature, number, st.integers(1, 3), flag, lag=lag, clip=flag),
        st.builds(Feature, number, st.just(5), flag, lowest=st.just(5)),
        st.builds(Feature, number, log=flag, spline=st.integers(1, 5), lag=lag, clip=flag),
        st.builds(
            Feature,
            st.just(NUMBERS.index("2020")),
            category=st.just(True),
            reference=st.sampled_from([None, "1.5"]),
            pool=pool,
        ),
        st.builds(Feature, st.just(ZONE), reference=level, lag=lag, pool=pool),
    )


@given(
    st.lists(features(), max_size=4, unique_by=lambda feature: replace(feature, degree=1, lowest=1)),
    st.lists(st.lists(features(), min_size=2, max_size=3, unique=True).map(tuple).map(Product), max_size=2),
    st.randoms(use_true_random=False),
    st.tuples(st.booleans(), st.booleans(), st.booleans()),
)
@settings(max_examples=80)
def test_every_model_is_read_back_from_its_formula(singles, products, random, flags):
    random.shuffle(parts := [*singles, *products])
    crossed = flags[2] and not products and len({feature.column for feature in singles}) > 1
    spec = ModelSpec(Y, intercept=flags[0], log_target=flags[1], interactions=crossed).with_parts(parts)
    assert read(formula_of(TABLE, spec)) == spec


@given(st.lists(st.sampled_from([*"ab()+-*/:^,.=01~'[]", "log(", "I(", "lag(", "C(", "poly(", "offset(", "lm("])))
@settings(max_examples=100)
def test_a_mistyped_formula_is_refused_or_gives_a_model_that_can_be_retyped(pieces):
    try:
        shown = formula_of(TABLE, read("y ~ " + " ".join(pieces)))
    except Refusal:
        return
    assert formula_of(TABLE, read(shown)) == shown


@pytest.mark.parametrize("side", ["spline(a, 3) + b + zone", "a + log(a) + b + b^2", "a + b + c + a:b:c"])
def test_all_products_fit_the_same_when_retyped_or_taken_singly(side):
    spec = replace(read("y ~ " + side), interactions=True)
    singly = toggling_product(toggling_product(spec, all_pairs(spec)[0]), all_pairs(spec)[0])
    fits = [analyse(TABLE, each).fit for each in (spec, read(formula_of(TABLE, spec)), singly)]
    assert [(len(each.estimates), approx(each.rmse)) for each in fits[1:]] == [
        (len(fits[0].estimates), fits[0].rmse)
    ] * 2


def test_python_and_the_command_line_fit_a_formula_as_statsmodels_does(tmp_path):
    frame, formula = pd.DataFrame(DATA), "np.log(y) ~ a + I(a**2) + np.log(b) + c + a:c"
    expected = smf.ols(formula, frame).fit().params.to_numpy()
    assert fit(frame, formula).estimates == approx(expected)
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    options = parse_arguments(["fit", str(path), "--formula", formula])[1]
    assert requested_outcome(opened_with(options), options).analysis.fit.estimates == approx(expected)
    assert "Formula: log(y) ~ a + a^2 + log(b) + c + a:c" in str(fit(frame, formula))
