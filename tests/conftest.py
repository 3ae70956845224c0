import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import ppc_core as ppc
from ppc_core.scenarios import workspace

threadpool_limits(1)  # tests run side by side, a process to a core
# The app's sweeper knows none of the tests' workspaces, and would drop their tables from the cache at any moment.
workspace.SECONDS_BETWEEN_SWEEPS = 24 * 3600
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", parent=settings.get_profile("quick"), max_examples=3000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def lecture_fit():
    priors = {"coefficients": "normal(0, sqrt(1000))", "precision": "gamma(0.1, 0.1)"}
    return ppc.fit(ppc.Regression("FEV ~ Age * Smoke", ppc.example("fev"), priors=priors, units={"FEV": "L"}))


@pytest.fixture(scope="session")
def lecture(lecture_fit):
    return lecture_fit.replicate()
