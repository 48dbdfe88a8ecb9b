import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose

from softclust.engine.blocks import empty_strips
from softclust.engine.elementary import raise_to


@njit
def raise_in_place(values, exponent):
    raise_to(values, values.shape[1], exponent)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-5)])
@pytest.mark.parametrize("exponent", [0.01, 0.11, 1.0, 1.43, 2.0, 10.0])
def test_power_agrees_with_numpy(dtype, tolerance, exponent):
    values = empty_strips(4096, 2, np.dtype(dtype))
    values[...] = 10 ** np.random.default_rng(0).uniform(-2, 0, values.shape)
    values[0, 0, :2] = 0, 1
    expected = values.astype(np.float64) ** exponent
    raise_in_place(values, exponent)
    assert_allclose(values, expected, rtol=tolerance)
    assert values[0, 0, :2].tolist() == [0, 1]
