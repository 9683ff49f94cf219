import numpy as np
import pytest
from pytest import approx

from gui.scene.gl.items import Surface


@pytest.mark.parametrize("slope", [0.5, 300, 1e9, 1e150])
def test_a_plane_of_any_slope_crosses_the_box_where_it_should(slope):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 50))
    (surface := Surface()).set_places(np.column_stack([x, y, slope * (x - 0.4 * y + 0.1)]))
    plane = np.linalg.lstsq(np.column_stack([x, y, np.ones(50)]), surface.places[:, 2])[0]
    assert plane / plane[0] == approx([1, -0.4, 0.1], abs=1e-4)


def test_a_curve_keeps_its_heights_in_the_box_however_far_it_rises():
    (surface := Surface()).set_places(np.array([[0, 0, height] for height in (-0.5, 0.9, 50, 1e200)]))
    assert surface.places[:2, 2] == approx([-0.5, 0.9])
    assert 1 < surface.places[2, 2] < surface.places[3, 2] < np.inf
