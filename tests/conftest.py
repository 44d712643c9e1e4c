import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_machine_lock(tmp_path_factory, checkout):
    """Tests neither wait for a real study on this machine nor hold one up, and keep their own calibration."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PSILAB_LOCK", str(tmp_path_factory.mktemp("lock") / "machine"))
        # Sessions share it, as calibrating takes ten seconds. Its name changes with the CPU and the engine.
        cache = checkout / "build" / "test-cache"
        cache.mkdir(parents=True, exist_ok=True)
        patch.setenv("XDG_CACHE_HOME", str(cache))
        # One session at a time, or a later one could replace the calibration in the middle of a test.
        calibrate = "from psilab.plan.calibration import of_this_machine; of_this_machine()"
        subprocess.run(["flock", cache, sys.executable, "-c", calibrate], check=True)
        for path in cache.glob("psilab/calibration-*"):  # Nor may `advise` find it old.
            os.utime(path, (time.time(), time.time() + 24 * 3600))
        # Tests share the machine with each other and with compilers. Disturbed runs are still labelled.
        patch.setenv("PSILAB_RETAKES", "0")
        yield


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[1]
