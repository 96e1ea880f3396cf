"""What `serve --demo` serves: five real run pages, a synthetic catalogue and a synthetic attestation chain."""

from io import BytesIO
from pathlib import Path
from typing import Any

import click
import orjson

from graph_api import importers
from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.kernelindex.catalogue import SYNTHETIC_SOURCE
from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.importers.synthetic import write_catalogue
from graph_api.policy.roles import Caller, Role
from graph_api.schema.engine import Engine, Request
from graph_api.services.importing import import_outcomes
from graph_api.services.tokens import actor_named
from graph_api.settings import Settings
from graph_api.store.store import Store

DEMO_QUERY = (
    '{ run(ref: "3a3d8e7f") { title primary { value unit } environment { gpu { name } } '
    "source { name } origins { url snapshot { name } } } }"
)

_SYNTHETIC_RUN = """query ($source: String!) {
  runs(filter: {source: $source, status: PASSED}, first: 1) { nodes { digest } }
}"""
_ATTEST = "mutation ($input: AttestInput!) { attest(input: $input) { attestation { digest } userErrors { message } } }"
# Each answers the one before.
_CHAIN = (
    ("Synthetic reproducer", "REPRODUCED", "the same result within 2% on another host."),
    ("Synthetic sceptic", "DISPUTE", "were the GPU's clocks locked? Boost alone would hide 2%."),
    ("Synthetic reproducer", "REPLY", "they were locked, and the L2 cache was flushed between samples."),
    ("Synthetic bystander", "ENDORSE", "those settings match the protocol."),
)


def demo_settings(settings: Settings) -> Settings:
    return settings.model_copy(update={"data_dir": settings.data_dir / "demo", "neo4j_uri": None})


async def load_demo(store: Store) -> None:
    """Every step can be repeated, so a load that was cut short is finished by the next start."""
    loaded = store.settings.data_dir / "demo-loaded"
    if loaded.exists() and (await store.view()).size:
        return
    click.echo("Loading five real run pages and a synthetic catalogue")
    catalogue = BytesIO()
    write_catalogue(catalogue, runs=120, seed=1)
    data = catalogue.getvalue()
    synthetic = UpstreamFile(lambda: BytesIO(data), name="synthetic-catalogue.jsonl", size=len(data))
    pages = sorted(Path(importers.__file__).with_name("run_pages").glob("*.txt"))
    report = await import_outcomes(store, read_all([synthetic, *pages], ImportOptions()))
    _check([{"message": refusal.message} for refusal in report.refusals])
    await _add_chain(store)
    loaded.touch()


async def _add_chain(store: Store) -> None:
    """On a synthetic run, so that nothing made up is said of a real one."""
    engine = Engine(store)
    [run] = (await _data(engine, Request(_SYNTHETIC_RUN, {"source": SYNTHETIC_SOURCE})))["runs"]["nodes"]
    subject = run["digest"]
    for author, kind, text in _CHAIN:
        caller = Caller(await actor_named(store, author), Role.CONTRIBUTOR)
        given = {"subject": subject, "kind": kind, "text": f"Synthetic example: {text}"}
        payload = (await _data(engine, Request(_ATTEST, {"input": given}, caller=caller)))["attest"]
        _check(payload["userErrors"])
        subject = payload["attestation"]["digest"]


async def _data(engine: Engine, request: Request) -> Any:
    answer = orjson.loads((await engine.answer(request)).body)
    _check(answer.get("errors", []))
    return answer["data"]


def _check(errors: list[dict[str, Any]]) -> None:
    if errors:
        raise ExpectedError("DEMO_FAILED", f"The demo's data did not load: {errors[0]['message']}")
