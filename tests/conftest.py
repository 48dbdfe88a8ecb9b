import os
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline: the first example of a test may wait for a kernel to compile.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which are not ours to ship."""
    if "SOFTCLUST_DATA" not in os.environ:
        pytest.skip("SOFTCLUST_DATA does not name a folder of real data sets")
    return Path(os.environ["SOFTCLUST_DATA"])
