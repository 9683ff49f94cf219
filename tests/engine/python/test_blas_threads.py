"""A caller's BLAS threads are held to one while Planefit computes, and are given back."""

import pytest
from threadpoolctl import ThreadpoolController

from engine.progress import listener
from engine.python import interface
from engine.python.blas import _libraries, one_blas_thread

DATA = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 9, 9]}


def threads():
    return {library.num_threads for library in _libraries().lib_controllers}


@pytest.fixture(autouse=True)
def two_threads():
    with ThreadpoolController().limit(limits=2):
        if threads() != {2}:
            pytest.skip("This BLAS takes no number of threads.")
        yield


def test_a_fit_and_its_later_errors_run_on_one_thread():
    seen = []
    token = listener.set(lambda _fraction: seen.extend(threads()))
    try:
        model = interface.fit(DATA, errors="hc3")
        during_the_fit = len(seen)
        assert (model.std_errors > 0).all()
    finally:
        listener.reset(token)
    assert 0 < during_the_fit < len(seen)
    assert (set(seen), threads()) == ({1}, {2})


def test_a_refusal_gives_the_threads_back():
    with pytest.raises(ValueError, match="absent"):
        interface.fit(DATA, target="absent")
    assert threads() == {2}


def test_of_overlapping_calls_the_last_to_end_gives_them_back():
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert threads() == {1}
    second.__exit__(None, None, None)
    assert threads() == {2}
