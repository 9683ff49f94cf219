"""Models side by side, on made-up data."""

from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from engine import Table
from engine.analysis.analysis import analyse
from engine.model.spec import Feature, ModelSpec
from engine.output.paper.table import pinned_table
from engine.project.archive import save_project
from engine.project.project import Project
from engine.python.interface import fit, side_by_side

ODD = "<b>R&D 5% $_\\input{x}\x07"


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, 200))
    return pd.DataFrame({"a": a, "b": b, "shop": [f"s{k % 20}" for k in range(200)], "y": a + noise - 3})


def lines(table):
    return [line.split() for line in repr(table).splitlines()]


def test_each_model_has_its_estimates_errors_and_stars(data):
    shown = lines(side_by_side(fit(data, formula="y ~ a"), fit(data, formula="y ~ a + b + shop", cluster="shop")))
    first = smf.ols("y ~ a", data).fit()
    second = smf.ols("y ~ a + b + shop", data).fit(cov_type="cluster", cov_kwds={"groups": data.index % 20})
    assert second.pvalues["b"] > 0.05
    assert shown[3:6] == [
        ["a", f"{first.params['a']:.4f}***", f"{second.params['a']:.4f}***"],
        [f"({first.bse['a']:.4f})", f"({second.bse['a']:.4f})"],
        ["b", f"{second.params['b']:.4f}".replace("-", "−")],
    ]
    assert shown[9:12] == [
        ["shop", "No", "Yes"],
        ["N", "200", "200"],
        ["R²", f"{first.rsquared:.3f}", f"{second.rsquared:.3f}"],
    ]
    assert ["standard", "errors", "classic", "clustered", "by", "shop"] in shown


def test_a_penalised_model_has_no_errors_or_stars(data):
    shown = lines(side_by_side(fit(data, formula="y ~ a", penalty="ridge", strength=1)))
    assert [line[0] for line in shown[3:6]] == ["a", "intercept", "N"]
    assert "*" not in shown[3][1]


def test_names_stay_text_in_every_format(data, tmp_path):
    table = side_by_side(fit(data.rename(columns={"a": ODD}), target="y", features=[ODD]))
    assert r"\textless{}b\textgreater{}R\&D 5\% \$\_\textbackslash{}input\{x\}" in table.to_latex()
    assert "&lt;b&gt;R&amp;D" in table._repr_html_()
    table.save(tmp_path / "models.docx")
    with ZipFile(tmp_path / "models.docx") as package:
        texts = [text for name in package.namelist() for text in ElementTree.fromstring(package.read(name)).itertext()]
    assert ODD[:-1] in map(str.strip, texts)
    with pytest.raises(ValueError, match="docx"):
        table.save(tmp_path / "models.csv")


def test_a_projects_pinned_models_come_first_and_keep_their_errors(data, tmp_path):
    table = Table.from_columns({name: data[name].tolist() for name in data})
    a, b, shop, y = (column.id for column in table.columns)
    plain = ModelSpec(y, (Feature(a),))
    pinned = plain.clustered_by(shop), ModelSpec(y, (Feature(b),), errors="newey-west", lags=3), ModelSpec(shop)
    save_project(path := tmp_path / "study.planefit", Project(table, plain, pinned=pinned), None, {})
    model = fit(path, paper=tmp_path / "models.tex")
    saved = (tmp_path / "models.tex").read_text("utf-8")
    cells = saved.replace(r"\multicolumn{2}{c}", "")
    assert "standard errors & {clustered by shop} & {Newey--West, lag 3} & {classic}" in cells
    assert "{(1)} & {(2)} & {(4)}" in cells
    assert "(3) Not in the table" in repr(model) and "Not in the table" not in saved


def test_a_reason_that_models_share_is_said_once_with_their_numbers(data):
    table = Table.from_columns({name: data[name].tolist() for name in data})
    a, b, shop, y = (column.id for column in table.columns)
    plain = ModelSpec(y, (Feature(a),))
    paper = pinned_table(analyse(table, plain), [ModelSpec(shop), plain, ModelSpec(shop, (Feature(b),))])
    assert paper.head[0] == ["", "(2)"]
    assert [remark.partition(":")[0] for remark in paper.remarks] == ["(1) (3) Not in the table"]


def test_rows_that_a_model_leaves_out_are_named_beside_the_table(data):
    data = data.assign(a=np.arange(200.0))
    table = side_by_side(fit(data, formula="y ~ log(a)"), fit(data, formula="y ~ a"))
    assert ["N", "199", "200"] in lines(table)
    assert repr(table).splitlines()[-1].startswith("(1) 1 row is left out (row 1)")
    assert "left out" not in table.to_latex()


def test_a_model_without_errors_says_why(data):
    lone = data.assign(first=np.arange(200) == 0).astype({"first": float})
    models = [fit(lone, target="y", features=names, errors="hc3") for names in (["a"], ["a", "first"])]
    text = repr(side_by_side(*models))
    assert "(2) HC3 errors are undefined" in text
    assert "(1) HC3" not in text
