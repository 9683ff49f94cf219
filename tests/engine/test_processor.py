import platform

import pytest
from polars import _plr


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86-64 has AVX2")
def test_polars_runs_its_build_that_needs_no_avx2():
    assert "_polars_runtime_compat" in _plr.__file__
