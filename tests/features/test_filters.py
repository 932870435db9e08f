import cv2
import numpy as np
import pytest
from scipy import ndimage

import histbayes_lite as hb


@pytest.mark.parametrize("shape", [(1, 1), (5, 70), (33, 17), (128, 128)])
@pytest.mark.parametrize("sigma", [1, 2.5, 4])
@pytest.mark.parametrize(("y", "x"), [(0, 0), (0, 1), (1, 0), (2, 0), (1, 1)])
def test_derivatives_match_scipy(rng, shape, sigma, y, x):
    values = rng.uniform(-128, 128, shape)
    expected = sigma ** (x + y) * ndimage.gaussian_filter(values, sigma, order=(y, x))
    np.testing.assert_allclose(hb.gaussian_derivative(values, sigma, x, y), expected, atol=0.2)


def test_filtering_matches_opencv_with_the_same_kernels(rng):
    values = rng.uniform(0, 255, (50, 61)).astype(np.float32)
    kernels = hb.gaussian_kernel(2, 1), hb.gaussian_kernel(2)
    expected = cv2.sepFilter2D(values, -1, *kernels, borderType=cv2.BORDER_REFLECT)
    np.testing.assert_allclose(hb.gaussian_derivative(values, 2, x=1), expected, atol=1e-3)


@pytest.mark.parametrize("sigma", [0.3, 0.5, 1, 3])
def test_a_falling_8_bit_ramp_has_a_negative_derivative(sigma):
    ramp = np.tile(np.arange(250, 0, -5, dtype=np.uint8), (9, 1))
    assert hb.feature_map(ramp, hb.feature("dx", sigma=sigma))[4, 25] == pytest.approx(
        -5 * sigma, 1e-4
    )


@pytest.mark.parametrize("sigma", [0.3, 0.5, 1, 3])
def test_the_laplacian_of_a_constant_is_zero(sigma):
    white = np.full((9, 9), 255, np.uint8)
    assert not hb.feature_map(white, hb.feature("lap", sigma=sigma)).any()
    assert hb.gaussian_kernel(sigma, 2).sum() == pytest.approx(0, abs=1e-12)
