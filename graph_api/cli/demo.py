"""What `serve --demo` serves: five real run pages, a synthetic catalogue and a synthetic attestation chain."""

from io import BytesIO
from pathlib import Path

import click

from graph_api import importers
from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.importers.synthetic import write_catalogue
from graph_api.settings import Settings
from graph_api.store.importing import import_outcomes
from graph_api.store.store import Store

DEMO_QUERY = (
    '{ run(ref: "3a3d8e7f") { title primary { value unit } environment { gpu { name } } '
    "source { name } origins { url snapshot { name } } } }"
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
    for refusal in report.refusals:
        raise ExpectedError(refusal.code, f"The demo's {refusal.file} was refused: {refusal.message}")
    loaded.touch()
