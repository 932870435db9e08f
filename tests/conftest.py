import os

import numpy as np
import pytest

import histbayes_lite as hb


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def objects():
    return hb.load_objects()


@pytest.fixture(scope="session")
def coil():
    if "HISTBAYES_COIL" not in os.environ:
        pytest.skip("set HISTBAYES_COIL to a folder that holds COIL-100")
    return hb.load_coil100(os.environ["HISTBAYES_COIL"])
