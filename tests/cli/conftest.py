import asyncio

import pytest
from click.testing import CliRunner

from graph_api.cli.main import main
from tests.support.commands import environment


@pytest.fixture
def cli(api):
    """Runs `graph-api` on `api`'s store, in this process, and checks its exit status."""

    async def run(*arguments, status=0, stdin=None, **variables):
        variables |= {"deadline_seconds": api.store.settings.deadline_seconds}
        env = {"GRAPH_API_NEO4J_URI": None, "GRAPH_API_TOKEN": None} | environment(api.store.settings, **variables)
        result = await asyncio.to_thread(
            CliRunner().invoke, main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run
