import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtGui import QGuiApplication
from pytest import approx

from gui.pages.compare import paper


@pytest.fixture
def panel(start, tmp_path):
    """Made up: 40 shops whose rows miss together."""
    random, shop = np.random.default_rng(0), np.arange(200) % 40
    x, noise = random.normal(size=(2, 200)) + random.normal(size=(2, 40))[:, shop]
    data = pd.DataFrame({"shop": [f"s{number}" for number in shop], "x": x, "y": x + noise})
    data.to_csv(tmp_path / "shops.csv", index=False)
    user = start(tmp_path / "shops.csv")
    user.peer = smf.ols("y ~ x", data)
    user.clustered = user.peer.fit(cov_type="cluster", cov_kwds={"groups": shop})
    return user


def test_errors_are_chosen_in_explain_and_pinned_into_a_papers_table(panel, tmp_path, monkeypatch):
    window = panel.window
    page = window.views.open("inference")
    panel.wait()
    panel.choose(page.errors.kind, "clustered")
    panel.choose(page.errors.cluster, "shop")
    panel.wait()
    assert window.session.snapshot.current.std_errors == approx(panel.clustered.bse.to_numpy())
    assert page.tests.sections.tables[0].view.tables.table.rows[0][2] == approx(panel.clustered.fvalue)

    table = window.views.open("paper")
    panel.wait()
    panel.click(table.pin)
    window.views.open("inference")
    panel.choose(page.errors.kind, "Newey")
    panel.type_into_field(page.errors.lags, "3")
    window.views.open("paper")
    panel.wait()
    panel.click(table.copy_latex)
    latex = QGuiApplication.clipboard().text()
    assert r"{clustered by shop} & \multicolumn{2}{c}{Newey--West, lag 3}" in latex
    panel.click(table.copy_word)
    assert "Newey–West, lag 3</p></td>" in QGuiApplication.clipboard().mimeData().html()
    monkeypatch.setattr(paper, "ask_where", lambda *_arguments: (tmp_path / "models.tex", ""))
    panel.click(table.save)
    assert (tmp_path / "models.tex").read_text("utf-8") == latex


def test_errors_chosen_above_a_papers_table_go_to_every_model(panel):
    page = panel.window.views.open("paper")
    panel.wait()
    assert page.hint.text().startswith("Pin this model")
    panel.click(page.pin)
    panel.wait()
    assert page.hint.text().startswith("This model is pinned")
    assert page.same_errors.isHidden()
    panel.window.document.change_model(intercept=False)
    panel.choose(page.errors.kind, "robust (HC3)")
    panel.wait()
    panel.click(page.same_errors)
    panel.wait()
    rows = page.table.tables.table.rows
    assert list(rows[-1][1:]) == ["robust (HC3)"] * 2
    assert float(rows[2][1].strip("()")) == approx(panel.peer.fit(cov_type="HC3").bse["x"], rel=0.01)
    assert page.same_errors.isHidden()
