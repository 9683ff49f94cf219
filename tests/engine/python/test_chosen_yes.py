import numpy as np
import pytest

from engine.data.table import Table
from engine.model.editing import changing_target, requested_model, with_formula
from engine.python.interface import fit

X, NOISE = np.random.default_rng(0).normal(size=(2, 80))
DATA = {"x": X, "status": np.where(X + NOISE > 0, "Cancelled", "Subscribed"), "flag": (X + NOISE > 0) * 1.0}


@pytest.mark.parametrize("options", [{}, {"suggest": True}])
def test_the_reference_of_the_target_is_the_no(options):
    chosen = fit(DATA, "status ~ x", reference={"status": "Subscribed"}, **options)
    assert chosen.estimates == pytest.approx(fit(DATA, "flag ~ x").estimates)
    assert chosen.estimates == pytest.approx(-fit(DATA, "status ~ x").estimates)


@pytest.mark.parametrize(("target", "level"), [("status", "Paused"), ("flag", "1")])
def test_a_text_that_the_target_lacks_is_refused(target, level):
    with pytest.raises(ValueError, match="does not hold two texts"):
        fit(DATA, f"{target} ~ x", reference={target: level})


def test_the_choice_lasts_as_long_as_the_target():
    table = Table.from_columns(DATA)
    spec = requested_model(table, None, formula="status ~ x", reference={"status": "Subscribed"})
    assert with_formula(table, spec, "status ~ 1").target_reference == "Subscribed"
    assert with_formula(table, spec, "flag ~ x").target_reference is None
    assert changing_target(table, spec, table.named("flag").id).target_reference is None
