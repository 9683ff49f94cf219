"""Stochastic descent on squared error takes many steps at once."""

from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.descent.run import Run
from engine.descent.settings import DescentSettings


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_many_stochastic_steps_at_once_are_those_taken_one_by_one(penalty):
    a, b, y = np.random.default_rng(0).normal(size=(3, 25))
    analysis = analyse(Table.from_columns({"a": a, "b": b, "y": y}))
    analysis = analyse(analysis.table, replace(analysis.spec, penalty=penalty, strength=0.3))
    run = single = Run.begin(analysis.objective("range"), DescentSettings("stochastic")).advance(7)[0]
    for theta in run.advance(130)[1].thetas:
        single = single.advance(1)[0]
        assert theta == pytest.approx(single.theta, abs=1e-12)
    assert single.step == 137
