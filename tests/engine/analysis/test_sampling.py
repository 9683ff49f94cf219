"""Made-up data follows its truth, and the bootstrap agrees with refitting each resample by itself."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from engine import Table, fit
from engine.analysis.sampling.made_up import is_as_generated, made_up_project, regenerated
from engine.analysis.sampling.samples import Bootstrap, NewSamples
from engine.model.sampling.generator import Generator, usual_generator
from engine.model.spec import Feature
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.edits import SetExcluded

FAMILIES = {"linear": sm.families.Gaussian, "logistic": sm.families.Binomial, "poisson": sm.families.Poisson}


def cells(generator):
    return np.array([column.values for column in generator.table().columns])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_large_sample_gives_back_the_truth(family):
    x1, x2, y = cells(Generator(family, 0.3, (0.5, -0.4), 0.2, -0.1, noise=0.7, rows=20_000, correlation=-0.6))
    found = sm.GLM(y, sm.add_constant(np.column_stack([x1, x2, x1**2, x1**3])), FAMILIES[family]()).fit()
    assert (np.abs(found.params - [0.3, 0.5, -0.4, 0.2, -0.1]) < 3.5 * found.bse).all()
    assert np.corrcoef(x1, x2)[0, 1] == approx(-0.6, abs=0.012)
    assert found.scale == approx(0.49 if family == "linear" else 1, rel=0.03)


def test_sliders_keep_the_random_numbers():
    plain = cells(Generator())
    assert (cells(Generator(rows=90))[:, :40] == plain).all()
    assert cells(Generator(intercept=4.0))[2] == approx(plain[2] + 3)
    moved = np.abs(cells(Generator(outliers=3))[2] - plain[2])
    assert moved[:3].min() >= 10
    assert not moved[3:].any()


def test_the_intervals_cover_95_percent():
    """With 8 rows, normal limits in place of Student's would cover 89%."""
    generator = Generator(rows=8, correlation=0.5, samples=1000)
    drawn = NewSamples.of(generator, generator.spec)
    assert drawn.truth.tolist() == [1, 2, 1]
    assert drawn.judged.tolist() == [1000] * 3
    assert 1 - drawn.missed.mean(axis=0) == approx(0.95, abs=3 * (0.95 * 0.05 / 1000) ** 0.5)


def test_leaving_out_a_correlated_feature_makes_the_intervals_miss():
    generator = Generator(rows=200, correlation=0.8, samples=20)
    assert NewSamples.of(generator, generator.spec.without(1)).missed[:, 1].all()


def test_powers_and_products_have_their_own_truth():
    generator = Generator(square=0.5, cube=0.25, samples=1)
    spec = replace(generator.spec, features=(Feature(0, degree=4, lowest=2), Feature(1)))
    assert NewSamples.of(generator, spec).truth.tolist() == [1, 0.5, 0.25, 0, 1]
    assert NewSamples.of(generator, replace(generator.spec, interactions=True)).truth.tolist() == [1, 2, 1, 0]
    with pytest.raises(Refusal, match="powers and products"):
        NewSamples.of(generator, generator.spec.with_options([0], spline=3))


def test_separated_samples_are_counted_apart():
    generator = replace(usual_generator("logistic"), rows=12, samples=12)
    drawn = NewSamples.of(generator, generator.spec)
    assert 0 < drawn.judged[1] == len(drawn.coefficients) < 12


@pytest.mark.parametrize("family", FAMILIES)
def test_each_refit_is_that_of_its_resampled_clusters(family):
    x1, x2, y = cells(replace(usual_generator(family), rows=120))
    weights, firms = 1 + np.arange(120) % 3, np.arange(120) // 4
    table = Table.from_columns({"a": 1e4 + x1, "b": x2, "twice": 2 * x2, "w": weights, "firm": firms, "y": y})
    analysis = fit(table, features=["a", "b", "twice"], weights="w", cluster="firm", family=family)
    found = Bootstrap.of(analysis, 4)
    for counts, estimates in zip(found.resampler.counts(0), found.estimates, strict=False):
        assert (counts[::4] == counts.reshape(30, 4).T).all()
        rows = np.repeat(np.arange(120), counts.astype(int))
        design = sm.add_constant(np.column_stack([1e4 + x1, x2]))[rows]
        expected = sm.GLM(y[rows], design, FAMILIES[family](), var_weights=weights[rows]).fit().params
        assert len(rows) == 120
        assert estimates == approx([*expected, np.nan], rel=1e-6, nan_ok=True)


def test_the_bootstrap_sees_uneven_noise_as_robust_errors_do():
    random = np.random.default_rng(0)
    y = (x := random.normal(size=500)) + np.abs(x) * random.normal(size=500)
    found = Bootstrap.of(fit(Table.from_columns({"x": x, "y": y})), 2000)
    robust = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC0")
    assert found.std_errors == approx(robust.bse, rel=0.06)
    assert np.transpose(found.limits) == approx(robust.conf_int(), abs=0.02)
    assert (Bootstrap.of(found.analysis, 2000, Bootstrap.of(found.analysis, 70)).estimates == found.estimates).all()


def test_a_level_that_is_not_drawn_leaves_only_its_own_coefficient_open():
    x1, _x2, y = cells(Generator())
    analysis = fit(Table.from_columns({"x": x1, "kind": ["rare"] * 2 + ["a"] * 38, "y": y}), features=["x", "kind"])
    found = Bootstrap.of(analysis, 64)
    absent = found.resampler.counts(0)[:, :2].sum(axis=1) == 0
    assert absent.any()
    assert (np.isnan(found.estimates) == np.outer(absent, [0, 0, 1])).all()


def test_a_separated_resample_is_infinite_and_not_dropped():
    y = [0, 0, 0, 0, 1, 0, 1, 1, 1, 1]
    found = Bootstrap.of(fit(Table.from_columns({"x": np.arange(10.0), "y": y}), family="logistic"), 64)
    counts = found.resampler.counts(0)
    mixed = (counts @ y > 0) & (counts @ y < 10)
    assert ((found.estimates[:, 1] == np.inf) == (counts[:, 4] * counts[:, 5] == 0))[mixed].all()
    assert np.isnan(found.limits[1][1])


def test_a_project_keeps_its_truth_and_knows_an_edit(tmp_path):
    project = replace(made_up_project(Generator(square=0.5, samples=7)), bootstrap=50)
    save_project(tmp_path / "a.planefit", project)
    opened = load_project(tmp_path / "a.planefit").project
    assert (opened.generator, opened.bootstrap) == (project.generator, 50)
    assert is_as_generated(opened.table, opened.generator)
    assert not is_as_generated(SetExcluded(np.array([0]), True).apply(opened)[0].table, opened.generator)


def test_the_model_follows_the_number_of_features():
    project = made_up_project(Generator())
    project = replace(project, model=project.model.with_degree(2, [0]))
    assert regenerated(project, Generator(slopes=(1.0,))).model.features == (Feature(0, 2),)
    assert regenerated(project, Generator(slopes=(1.0,) * 3)).model.features == (Feature(0, 2), Feature(1), Feature(2))
