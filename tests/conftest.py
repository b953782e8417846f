"""Settings for all tests, and the rule for tests that need real data."""

import functools
import os

import pytest

# Before NumPy, torch or matplotlib is imported. Child processes inherit these.
os.environ["MPLBACKEND"] = "Agg"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"
# Tests ask no outside host for data files, unless you say so with CPSY_DOWNLOAD=1.
os.environ.setdefault("CPSY_DOWNLOAD", "0")
# Expected results are those of the default data.
for variable in ("CPSY_SIMULATED", "CPSY_RECORDINGS", "CPSY_LECTURE_DATA"):
    os.environ.pop(variable, None)


@functools.cache
def why_no_real_data():
    from cpsy_core.data import DataUnavailable
    from cpsy_core.data.__main__ import fetch_all

    try:
        fetch_all()
    except DataUnavailable as error:
        return str(error).splitlines()[0]
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and (cause := why_no_real_data()):
        reason = f"Needs real data. {cause} Set CPSY_DATA, or run `python -m cpsy_core.data` once."
        if os.environ.get("CPSY_REQUIRE_DATA") == "1":
            pytest.fail(f"CPSY_REQUIRE_DATA=1 allows no skip. {reason}", pytrace=False)
        pytest.skip(reason)
