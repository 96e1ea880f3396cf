import pytest

from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from tests.support.serving import serving


@pytest.fixture(scope="module")
def served(scratch_server):
    """A server of whatever `api` holds, so it keeps no answers."""
    with serving(scratch_server[1], cache_mb=0, max_import_mb=8) as server:
        yield server


@pytest.fixture
async def remote(api, cli, served, tmp_path):
    """As `cli`, over --url and by default as a maintainer."""
    maintainer = await create_token(api.store, "Synthetic maintainer", Role.MAINTAINER)

    async def run(*arguments, token=maintainer, **options):
        result = await cli(*arguments, url=served.url, token=token or "", data_dir=tmp_path / "unused", **options)
        assert not (tmp_path / "unused").exists()
        return result

    run.token = maintainer
    return run
