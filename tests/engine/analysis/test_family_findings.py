from dataclasses import replace

import numpy as np
import pytest

from engine import Table, fit
from engine.analysis.analysis import analyse
from engine.analysis.findings import all_clear, findings
from engine.project.edits import edit_for
from engine.project.project import Project


def drawn(random, family, eta):
    if family == "logistic":
        return (random.random(len(eta)) < 1 / (1 + np.exp(-eta))).astype(float)
    return random.poisson(np.exp(eta)).astype(float)


def healthy_fit(random, family, rows, width):
    x = random.normal(size=(width, rows)) if random.random() < 0.5 else random.uniform(-2, 2, (width, rows))
    level = random.uniform(-0.7, 0.7) if family == "logistic" else random.uniform(-0.5, 3)
    y = drawn(random, family, level + random.normal(size=width) @ x * (1 if family == "logistic" else 0.4) / width**0.5)
    return fit(Table.from_columns({**{f"x{j}": column for j, column in enumerate(x)}, "y": y}), family=family)


def by_code(analysis):
    return {problem.code: problem for problem in findings(analysis)}


def after(analysis, remedy):
    project = edit_for(remedy).apply(Project(analysis.table, analysis.spec))[0]
    return analyse(project.table, project.model)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_fewer_than_one_healthy_dataset_in_ten_raises_an_alarm(family):
    random = np.random.default_rng(0)
    assert np.mean([bool(findings(healthy_fit(random, family, 300, 2))) for _ in range(80)]) < 0.1


def test_the_long_tail_of_bunched_counts_is_not_taken_for_slips():
    random = np.random.default_rng(1)
    tables = (
        {"x": x, "y": random.poisson(np.exp(2 + x / 2) * random.gamma(2, 0.5, 500))}
        for x in random.normal(size=(30, 500))
    )
    assert not any("odd_row" in by_code(fit(Table.from_columns(table), family="poisson")) for table in tables)


def spoilt(family, fault):
    random = np.random.default_rng(3)
    rows = {"few_events": 30, "near_separation": 150, "odd_row": 150}.get(fault, 1500)
    a, b, c = random.normal(size=(3, rows))
    kind, eta = random.choice(["p", "q"], rows), 0.5 + 0.7 * a
    eta = {
        "curved": eta - 0.5 * b**2,
        "unused_column": eta + 1.5 * (kind == "q"),
        "near_separation": 14 * a,
        "rare_outcome": eta - 4,
        "poorly_calibrated": 1.5 * (a + b) + 2.5 * a * b,
        "few_events": 0.3 * a - (0 if family == "logistic" else 1.5),
        "extra_scatter": eta + np.log(random.gamma(3, 1 / 3, rows)),
    }.get(fault, eta + 1.5 * (fault == "extra_zeros"))
    y = drawn(random, family, eta)
    if fault == "extra_zeros":
        y *= random.random(rows) > 0.25
    if fault == "odd_row":
        a[6], y[6] = (25, 0) if family == "logistic" else (a[6], 90)
    if fault == "high_vif":
        c = a + 0.05 * c
    table = Table.from_columns({"a": a, "b": b, "c": c, "kind": kind, "y": y})
    return fit(table, features=["a", "b", "c"], family=family)


SHARED = "curved", "unused_column", "odd_row", "high_vif", "few_events"
FAULTS = [("logistic", fault) for fault in (*SHARED, "near_separation", "rare_outcome", "poorly_calibrated")]
FAULTS += [("poisson", fault) for fault in (*SHARED, "extra_scatter", "extra_zeros")]


@pytest.mark.parametrize(("family", "fault"), FAULTS)
def test_a_fault_is_named_and_its_remedy_mends_it(family, fault):
    found = by_code(analysis := spoilt(family, fault))
    assert fault in found and not {"not_normal", "unequal_spread"} & set(found)
    left = findings(after(analysis, found[fault].remedies[0]))
    assert fault not in [problem.code for problem in left if problem.severity != "note"]


def test_an_influential_count_is_quoted_with_the_coefficient_of_the_refit():
    problem = by_code(analysis := spoilt("poisson", "odd_row"))["odd_row"]
    assert problem.message.startswith("Row 7 ")
    assert after(analysis, problem.remedies[0]).estimates[1] == pytest.approx(0.7, abs=0.15)


def test_a_linear_model_is_offered_the_family_that_suits_its_target():
    random = np.random.default_rng(1)
    x = random.normal(size=300)
    for family, code in (("logistic", "linear_yes_or_no"), ("poisson", "negative_counts")):
        analysis = fit(Table.from_columns({"x": x, "y": drawn(random, family, x)}), family="linear")
        first = findings(analysis)[0]
        assert (first.code, after(analysis, first.remedies[0]).spec.family) == (code, family)
    for y in (np.exp(x), np.round(100 + 1000 * np.exp(x)), np.round(9 + x)):
        assert "negative_counts" not in by_code(fit(Table.from_columns({"x": x, "y": y})))


def test_a_bend_offers_the_curves_that_beat_a_square():
    random = np.random.default_rng(2)
    x, noise = random.uniform(0.2, 9, 300), random.normal(0, 0.1, 300)
    analysis = fit(Table.from_columns({"x": x, "y": np.log(x) + noise}))
    remedies = by_code(analysis)["curved"].remedies
    assert [remedy.label for remedy in remedies] == ["Add x²", "Use the logarithm of “x”", "Use a spline of “x”"]
    assert not findings(after(analysis, remedies[1]))
    shifted = by_code(fit(Table.from_columns({"x": x - 1, "y": np.log(x) + noise})))["curved"]
    assert "Use the logarithm of “x”" not in [remedy.label for remedy in shifted.remedies]


def filled_fit(table):
    return analyse(table, replace(fit(table).spec, missing="fill"))


def made_up_terms():
    random = np.random.default_rng(4)
    a, b, noise = random.uniform(1, 5, 400), random.normal(size=400), random.normal(0, 0.3, 400)
    return a, b, noise, np.where(random.random(400) < 0.2, np.nan, b)


def test_terms_that_move_together_by_design_raise_nothing():
    a, b, noise, gappy = made_up_terms()
    table = Table.from_columns({"a": a, "b": b, "gappy": gappy, "y": 3 * np.log(a) + a * b + noise})
    for formula in ("y ~ spline(a, 5) + b + a:b", "y ~ a + log(a) + b + a:b", "y ~ a*b + a^2 + a^3 + lag(b, 1)"):
        assert not findings(fit(table, formula=formula))
    table = Table.from_columns({"a": a, "gappy": gappy, "y": a + np.nan_to_num(gappy) + noise})
    assert not findings(filled_fit(table))


def test_a_bend_is_laid_to_the_lag_that_has_it():
    _a, b, noise, gappy = made_up_terms()
    analysis = fit(Table.from_columns({"b": b, "y": b + np.roll(b, 1) ** 2 + noise}), formula="y ~ b + lag(b, 1)")
    mended = after(analysis, by_code(analysis)["curved"].remedies[0])
    assert [(feature.lag, feature.degree) for feature in mended.spec.features] == [(0, 1), (1, 2)]
    filled = filled_fit(Table.from_columns({"b": gappy, "y": np.nan_to_num(gappy) ** 2 + noise}))
    assert by_code(filled)["curved"].remedies[0].label == "Add b²"


def test_leaving_out_a_lag_of_the_target_keeps_the_target():
    walk = np.random.default_rng(5).normal(size=500).cumsum()
    analysis = fit(Table.from_columns({"y": walk}), formula="y ~ lag(y, 1) + lag(y, 2)")
    spec = after(analysis, by_code(analysis)["high_vif"].remedies[0]).spec
    assert (spec.target, len(spec.features)) == (analysis.spec.target, 1)


def test_a_log_target_is_checked_on_the_logarithm_and_says_so():
    a, _b, noise, _gappy = made_up_terms()
    analysis = fit(Table.from_columns({"a": a, "y": np.exp(a + noise)}), log=["y"])
    assert not findings(analysis) and "logarithm" in all_clear(analysis).message
    assert findings(analyse(analysis.table, replace(analysis.spec, log_target=False)))
    bent = fit(Table.from_columns({"a": a, "y": np.exp(a**2 / 3 + noise)}), log=["y"])
    assert by_code(bent)["curved"].message.endswith("The checks are made on the logarithm of the target.")
