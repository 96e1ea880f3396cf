"""Planning the explorer's pages after a start."""

import asyncio
from pathlib import Path

import pytest

from graph_api.server import explorer
from graph_api.server.explorer.routes import operation_of
from graph_api.server.warming import RUN_FIELDS, plan_pages, variables_of_pages
from tests.support import plans


def test_every_page_that_reads_the_store_is_planned():
    pages = {path.stem for path in Path(explorer.__file__).parent.glob("static/queries/*.graphql")}
    assert set(variables_of_pages({})) == pages


@pytest.mark.long
async def test_pages_wait_for_an_idle_moment_and_leave_nothing_new_for_a_visitor(stocked, scratch_server):
    asked = asyncio.Event()
    busy = True

    def is_busy():
        asked.set()
        return busy

    with plans.recording() as planned:
        planning = asyncio.create_task(plan_pages(*scratch_server, is_busy))
        await asked.wait()
        before = set(planned)
        await asyncio.sleep(0.2)
        assert planned.keys() == before and not planning.done()
        busy = False
        await planning
    run = (await stocked.data(f"{{ runs {{ nodes {{ {RUN_FIELDS} }} }} }}"))["runs"]["nodes"][-1]
    with plans.recording() as sent:
        for page, variables in variables_of_pages(run).items():
            await stocked.data(operation_of(page), variables)
    assert len(sent) > 20 and sent.keys() <= planned.keys()
