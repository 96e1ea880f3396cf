"""What other senders add to a synthetic store."""

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
from tests.importers.reading_support import RUN_PAGES
from tests.support.people import person

_COLUMNS = ImportOptions(axis_column=("size",), value_column=("mine",), unit="ms", gpu="H100", observed_at="2026-01-01")


async def write_senders(api):
    """A retracted sender's unconfirmed run, and three tables. Gives each table's digest by who may read it."""
    ada, mallory = [await person(api, name, "publisher") for name in ("ada", "mallory")]
    await mallory.do("publish", document=(RUN_PAGES / "qk-norm-attention.txt").read_text())

    async def send(sender, size, public):
        file = UpstreamFile.from_bytes(f"size,mine\n{size},2.5\n".encode(), "own.csv")
        await import_outcomes(api.store, sent_by(sender.caller, read_all([file], _COLUMNS), public=public))
        return file.digest

    await send(mallory, 1, public=False)
    tables = {"public": await send(ada, 1, public=True), "private": await send(ada, 2, public=False)}
    tables["erased"] = await send(ada, 3, public=True)
    await ada.do("erase", target=tables["erased"])
    await (await person(api, "Synthetic maintainer", "maintainer")).do("retract", target=mallory.id, reason="Made up.")
    return tables
