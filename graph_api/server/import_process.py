"""Reads one upload into the store, in a process of its own: it holds up no request, and can be ended at any time.

It takes a `Job` on standard input, and writes the lines of the answer to standard output.
"""

import asyncio
import pickle
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import orjson
from pydantic import TypeAdapter

from graph_api.importers.report import Report
from graph_api.importers.upload import unpack
from graph_api.policy.roles import Caller
from graph_api.server.logs import REQUEST_ID, start_logging
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
from graph_api.services.worker import tune_for_batches
from graph_api.settings import Settings
from graph_api.store.db.address import BoltAddress
from graph_api.store.store import open_store
lazy from graph_api.schema.execution.errors import errors_of_request

_REPORT = TypeAdapter(Report)


class Job(NamedTuple):
    address: BoltAddress
    settings: Settings
    caller: Caller
    body: Path  # in a folder of its own
    request_id: bytes
    dry_run: bool
    public: bool


def _say(name: str, report: Report) -> None:
    _write({name: _REPORT.dump_python(report, mode="json")})


def _write(line: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


async def _run(job: Job) -> None:
    with job.body.open("rb") as body:
        outcomes = sent_by(job.caller, unpack(body, job.body.parent), public=job.public)
    job.body.unlink()
    settings = job.settings.model_copy(update={"deadline_seconds": job.settings.max_import_seconds})
    async with open_store(job.address, settings) as store:
        report = await import_outcomes(
            store, outcomes, dry_run=job.dry_run, progress=lambda so_far: _say("progress", replace(so_far, refusals=[]))
        )
        _say("report", report)


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    start_logging()
    REQUEST_ID.set(job.request_id)
    tune_for_batches()
    try:
        asyncio.run(_run(job))
    except BrokenPipeError:  # the server has gone
        pass
    except Exception as error:
        _write({"errors": errors_of_request(error)})


if __name__ == "__main__":
    main()
