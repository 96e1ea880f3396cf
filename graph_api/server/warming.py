"""Has Neo4j plan the explorer's statements after a start, so that the first visitor does not wait for it."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from graph_api.schema.engine import Engine, Request
from graph_api.server.explorer.routes import operation_of
from graph_api.settings import Settings
from graph_api.store.db.address import BoltAddress
from graph_api.store.store import open_store

_AT_ONCE = 2
_DEADLINE_SECONDS = 120
_PAUSE_SECONDS = 0.05
# A page sends most of its statements only once it has found something, so it is asked about a real run.
RUN_FIELDS = (
    "digest title comparisonGroup { key } implementation { id project { slug } } "
    "workload { digest operation { digest } } environment { gpu { model } }"
)
_SAMPLE = f"{{ runs(first: 1) {{ nodes {{ {RUN_FIELDS} }} }} }}"
_NOTHING = "0" * 64

logger = logging.getLogger(__name__)


async def plan_pages(address: BoltAddress, settings: Settings, busy: Callable[[], bool]) -> None:
    """Starts no page while `busy`. It opens the store anew, so that no request waits for its turns or connections."""
    settings = settings.model_copy(update={"cache_mb": 0, "deadline_seconds": _DEADLINE_SECONDS})
    try:
        async with open_store(address, settings) as store:
            sample = orjson.loads((await Engine(store).answer(Request(_SAMPLE))).body)
        found = (sample.get("data") or {}).get("runs", {}).get("nodes")
        pages = variables_of_pages(found[0] if found else {})
        requests = (Request(operation_of(page), variables) for page, variables in pages.items())
        await asyncio.gather(*(_ask_each(address, settings, requests, busy) for _ in range(_AT_ONCE)))
    except Exception as error:  # the pages are then planned when they are asked for
        logger.warning("Could not plan the explorer's pages: %s", error)


async def _ask_each(
    address: BoltAddress, settings: Settings, requests: Iterator[Request], busy: Callable[[], bool]
) -> None:
    async with open_store(address, settings) as store:
        engine = Engine(store)
        for request in requests:
            while busy():
                await asyncio.sleep(_PAUSE_SECONDS)
            await engine.answer(request)


def variables_of_pages(run: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """As links from this run lead to them. The pages that are opened most come first."""

    def of_run(*path: str) -> Any:
        value: Any = run
        for key in path:
            value = value and value[key]
        return value or _NOTHING

    word, operation = of_run("title").strip().partition(" ")[0], of_run("workload", "operation", "digest")
    project = {"project": of_run("implementation", "project", "slug")}
    return {
        "run": {"ref": of_run("digest")},
        "home": {},
        "runs": {},
        "search": {"text": word},
        "fastest": {"filter": {"text": word, "gpu": of_run("environment", "gpu", "model")}},
        "group": {"ref": of_run("comparisonGroup", "key")},
        "workload": {"ref": of_run("workload", "digest")},
        "operation": {"ref": operation},
        "operations": {},
        "findings": {},
        "node": {"id": of_run("implementation", "id")},
        "compare": {"runs": [of_run("digest")] * 2},
        "history": {"ref": of_run("digest")},
        "scaling": {"ref": operation},
        "speedup": {"candidate": project, "baseline": project, "given": True},
        "log": {},
        "account": {},
    }
