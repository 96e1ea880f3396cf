"""Runs the Node tests in this folder against a real server."""

from tests.support.node import install_packages, needs_npm, succeed
from tests.support.records import PARENTS, facts, run
from tests.support.serving import serving


@needs_npm
async def test_the_clients_that_people_use_work(api):
    install_packages()
    await api.write(*facts(*PARENTS, *(run(1000 + number) for number in range(30))))
    with serving(api.store.settings) as server:
        files = "transport.test.js", "compilers.test.js"
        report = succeed("node", "--test", "--test-reporter=tap", *files, GRAPHQL_URL=f"{server.url}/graphql")
    assert "# pass 6\n" in report
