from dataclasses import replace

import numpy as np
import pytest

from engine import Table, fit, read_table
from engine.analysis.analysis import analyse
from engine.analysis.findings import all_clear, findings, unused_dates
from engine.data.read.formats import read_text
from engine.project.edits import edit_for
from engine.project.project import Project
from resources import SAMPLES


def healthy(random, rows, width):
    x = random.normal(size=(width, rows)) if random.random() < 0.5 else random.uniform(0, 4, (width, rows))
    y = 5 + random.normal(size=width) @ x + random.normal(size=rows)
    return Table.from_columns({**{f"x{j}": column for j, column in enumerate(x)}, "y": y})


def with_date(table, name, days):
    return table.with_column(replace(table.named(name), values=np.asarray(days, float), kind="date"))


def healthy_fit_with_a_date_and_categories(random, rows, width):
    """The first feature is a date: minutes, days or months apart. One category matters, and another is not used."""
    x, kinds = random.normal(size=(width, rows)), random.permutation(np.resize(["p", "q", "r"], rows))
    x[0] = np.arange(rows) / rows
    y = 5 + random.normal(size=width) @ x + 2 * (kinds == "q") + random.normal(size=rows)
    features = {**{f"x{j}": column for j, column in enumerate(x)}, "kind": kinds}
    table = Table.from_columns({**features, "unused": random.choice(["u", "v"], rows), "y": y})
    days = 45_000 + np.arange(rows) * random.choice([1 / 1440, 1, 30])
    return fit(with_date(table, "x0", days), features=list(features))


@pytest.mark.parametrize(("rows", "width"), [(8, 2), (15, 1), (30, 3), (200, 5), (2000, 2)])
def test_fewer_than_one_healthy_dataset_in_ten_raises_an_alarm(rows, width):
    random = np.random.default_rng(rows)
    assert np.mean([bool(findings(fit(healthy(random, rows, width)))) for _ in range(200)]) < 0.1


@pytest.mark.parametrize(("rows", "width"), [(12, 1), (30, 3), (200, 2)])
def test_dates_and_categories_add_few_false_alarms(rows, width):
    random = np.random.default_rng(rows)
    fits = (healthy_fit_with_a_date_and_categories(random, rows, width) for _ in range(120))
    assert np.mean([bool(findings(analysis)) for analysis in fits]) < 0.1


def spoilt(fault):
    random = np.random.default_rng(1)
    a, b, noise = random.uniform(1, 10, 80), random.uniform(1, 10, 80), random.normal(size=80)
    y = (
        a
        + b
        + {
            "curved": 0.3 * b**2 + noise,
            "unequal_spread": noise * a,
            "autocorrelated": np.cumsum(noise),
            "not_normal": np.where(np.arange(80) % 7 == 3, 6, 0) + noise / 2,
        }.get(fault, noise)
    )
    if fault == "odd_row":
        a[6] *= 10
    kinds = np.resize(["p", "q", "r"], 80)
    return Table.from_columns({"kind": kinds, "a": a, "b": b, "y": y + 4 * (kinds == "q") * (fault == "unused_column")})


@pytest.mark.parametrize(
    "fault", ["curved", "odd_row", "unequal_spread", "autocorrelated", "not_normal", "unused_column"]
)
def test_each_fault_is_found_and_its_remedy_mends_it(fault):
    analysis = fit(table := spoilt(fault))
    (problem,) = [problem for problem in findings(analysis) if problem.code == fault]
    for remedy in problem.remedies if fault != "not_normal" else ():
        project = edit_for(remedy).apply(Project(table, analysis.spec))[0]
        assert fault not in [p.code for p in findings(analyse(project.table, project.model)) if p.severity != "note"]


def test_an_odd_row_is_reported_with_the_coefficient_that_a_refit_gives():
    table = spoilt("odd_row")
    without = fit(table.take(np.delete(np.arange(80), 6))).estimates[1]
    assert "Row 7 alone moves the coefficient of “a” by" in (message := findings(fit(table))[0].message)
    assert f"from {without:.3g} to" in message


@pytest.mark.parametrize("options", [{}, {"interactions": True}, {"intercept": False}])
def test_the_samples_features_move_together(options):
    (problem,) = findings(fit(read_table(SAMPLES / "blog_traffic.csv"), **options))
    assert problem.message.startswith(
        "“users”, “views” move together, so their separate coefficients are up to 11 times"
    )
    assert "(VIF 119)" in problem.message


def test_monthly_sales_as_a_shop_keeps_them():
    random = np.random.default_rng(0)
    rows = [
        (202401 + k % 12 + 100 * (k // 12), ads, 100 + 2 * k + ads + random.integers(5))
        for k, ads in enumerate(random.integers(0, 40, 24))
    ]
    means = np.mean(rows, axis=0)
    text = "年月,広告費,売上\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    assert len(read_text(f"{text}月平均,{means[1]:.1f},{means[2]:.1f}\n").table) == 24
    analysis = fit(read_text(text + "202601,10,\n").table)
    assert analysis.table.named("年月").values[[0, 12]].tolist() == [45292, 45658]
    assert [problem.columns for problem in (*unused_dates(analysis), findings(analysis)[0])] == [("年月",)] * 2


def test_a_model_that_explains_nothing_gets_no_all_clear():
    table = Table.from_columns({"x": np.arange(12), "y": [3, 1, 4, 1, 5, 3, 2, 4, 3, 1, 5, 2]})
    assert all_clear(fit(table)).code == "weak"


def test_a_high_vif_names_the_category_behind_it_and_keeps_another_pair_apart():
    random = np.random.default_rng(0)
    zone, (size, a, e1, e2, y) = random.integers(0, 6, 300), random.normal(size=(5, 300))
    columns = {"a": a, "b": a + 0.2 * e1, "size": size + zone / 3, "zone": np.array([*"pqrstu"])[zone]}
    table = Table.from_columns({**columns, "year": zone + 0.1 * e2, "y": y})
    (problem,) = (each for each in findings(fit(table, features=[*columns, "year"])) if each.code == "high_vif")
    assert problem.message.startswith("“zone”, “year” move together")
    assert problem.message.endswith("The VIF is also high for “a”, “b”.")
