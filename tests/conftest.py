import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("GRAPH_API_TEST_DATA")
    if not folder:
        pytest.skip("GRAPH_API_TEST_DATA does not name the folder of real upstream files")
    return Path(folder).resolve()
