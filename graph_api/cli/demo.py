"""What `serve --demo` serves: five real run pages, synthetic runs, and synthetic people's doings with those."""

from io import BytesIO
from pathlib import Path
from typing import Any

import click
import orjson

from graph_api import importers
from graph_api.errors import ExpectedError
from graph_api.importers import synthetic_sweep as sweep
from graph_api.importers.files import UpstreamFile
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

# Each mutation's input type, and what to select of what it writes.
_MUTATIONS = {
    "attest": ("AttestInput", "attestation { digest }"),
    "publish": ("PublishInput", ""),
    "report": ("ReportInput", ""),
    "retract": ("CorrectionInput", ""),
    "supersede": ("SupersedeInput", ""),
}
# Each answers the one before.
_CHAIN = (
    ("Synthetic reproducer", "REPRODUCED", "the same result within 2% on another host."),
    ("Synthetic sceptic", "DISPUTE", "were the GPU's clocks locked? Boost alone would hide 2%."),
    ("Synthetic reproducer", "REPLY", "they were locked, and the L2 cache was flushed between samples."),
    ("Synthetic bystander", "ENDORSE", "those settings match the protocol."),
)
_EXAMPLE = "Synthetic example: "
_BASALT, _CINDER, *_, _LATEST_AURORA = sweep.REVISIONS
THROTTLED = sweep.record_of(_BASALT, 4096, "H100", slowed=1.6, hour=9)
UNCONFIRMED = sweep.record_of(_CINDER, 4096, "H100", slowed=1.1, hour=9)
DISCUSSED_RUN = sweep.record_of(_LATEST_AURORA, 4096, "B200")[0]


def demo_settings(settings: Settings) -> Settings:
    return settings.model_copy(update={"data_dir": settings.data_dir / "demo", "neo4j_uri": None})


async def load_demo(store: Store) -> None:
    """Every step can be repeated, so a load that was cut short is finished by the next start."""
    loaded = store.settings.data_dir / "demo-loaded"
    if loaded.exists() and (await store.view()).size:
        return
    click.echo("Loading five real run pages and synthetic data")
    catalogue = BytesIO()
    write_catalogue(catalogue, runs=120, seed=1)
    made = {
        "synthetic-catalogue.jsonl": catalogue.getvalue(),
        "synthetic-kernels.jsonl": sweep.catalogue(),
        "synthetic-sweep.jsonl": sweep.json_lines([*sweep.records(), THROTTLED[1]]),
    }
    files = [UpstreamFile.from_bytes(data, name) for name, data in made.items()]
    pages = sorted(Path(importers.__file__).with_name("run_pages").glob("*.txt"))
    report = await import_outcomes(store, read_all([*files, *pages], ImportOptions()))
    _check([{"message": refusal.message} for refusal in report.refusals])
    await _add_doings(store)
    loaded.touch()


async def _add_doings(store: Store) -> None:
    """On synthetic runs, so that nothing made up is said of a real one."""
    engine = Engine(store)

    async def do(name: str, role: Role, mutation: str, **given: str) -> Any:
        takes, selected = _MUTATIONS[mutation]
        text = f"mutation ($input: {takes}!) {{ {mutation}(input: $input) {{ {selected} userErrors {{ message }} }} }}"
        request = Request(text, {"input": given}, caller=Caller(await actor_named(store, name), role))
        answer = orjson.loads((await engine.answer(request)).body)
        _check(answer.get("errors") or answer["data"][mutation]["userErrors"])
        return answer["data"][mutation]

    subject = DISCUSSED_RUN
    for author, kind, text in _CHAIN:
        payload = await do(author, Role.CONTRIBUTOR, "attest", subject=subject, kind=kind, text=_EXAMPLE + text)
        subject = payload["attestation"]["digest"]
    text = _EXAMPLE + "the driver's version is missing."
    await do("Synthetic sceptic", Role.CONTRIBUTOR, "report", run=DISCUSSED_RUN, text=text)
    await do("Synthetic stranger", Role.PUBLISHER, "publish", document=orjson.dumps(UNCONFIRMED[1]).decode())
    maintainer = "Synthetic maintainer", Role.MAINTAINER
    reason = _EXAMPLE + "it returns a cached output, and computes nothing."
    await do(*maintainer, "retract", target=sweep.implementation_of(sweep.CHEAT)[0], reason=reason)
    reason = _EXAMPLE + "the GPU was throttling, so it was measured again."
    await do(*maintainer, "supersede", run=THROTTLED[0], by=sweep.record_of(_BASALT, 4096, "H100")[0], reason=reason)


def _check(errors: list[dict[str, Any]]) -> None:
    if errors:
        raise ExpectedError("DEMO_FAILED", f"The demo's data did not load: {errors[0]['message']}")
