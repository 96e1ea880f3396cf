from typing import NamedTuple

import pytest

from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from graph_api.store.store import open_store
from tests.support import records
from tests.support.api import Api, wipe
from tests.support.people import person
from tests.support.serving import Server, serving


class Site(NamedTuple):
    server: Server
    token: str  # a maintainer's
    names: list[str]  # that name something in the store, a run first


@pytest.fixture(scope="module")
async def site(scratch_server):
    """A served store with a little of everything, which a module's tests share and add to."""
    await wipe(*scratch_server)
    async with open_store(*scratch_server) as store:
        api = Api(store)
        runs = [records.run(100 + number, source="synthetic" if number % 2 else None) for number in range(6)]
        await api.write(*records.facts(*records.PARENTS, *runs, records.run(5, on=records.workload(7))))
        maintainer, runner = await person(api, "Maintainer", "maintainer"), await person(api, "Runner", "runner")
        key = await runner.new_key()
        rerun = await runner.rerun(runs[0].digest, text="Synthetic")
        dispute = await maintainer.attest("DISPUTE", rerun, "Synthetic")
        report = await runner.do("report", run=runs[1].digest, text="Synthetic")
        retraction = await maintainer.do("retract", target=runs[2].digest, reason="Synthetic")
        await maintainer.do("supersede", run=runs[3].digest, by=runs[5].digest, reason="Synthetic")
        token = await create_token(store, "Maintainer", Role.MAINTAINER)
        page = "{ runs(first: 2) { pageInfo { endCursor } nodes { id comparisonGroup { id } } } }"
        listed = (await api.data(page))["runs"]
    names = [each.digest for each in (*runs, *records.PARENTS, records.workload(7), records.snapshot())]
    names += [key, rerun, dispute, report, retraction, runner.id, "synthetic", "H100", listed["pageInfo"]["endCursor"]]
    names += [listed["nodes"][0]["id"], listed["nodes"][0]["comparisonGroup"]["id"]]
    with serving(scratch_server[1], writes_per_minute=0) as server:
        yield Site(server, token, names)
