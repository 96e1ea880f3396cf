"""A user's own file is for its sender, the maintainers and the operator."""

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
from tests.support.people import person

SECRET = "hf_MADEUP123"
TABLE = f"size,Triton,host,cmd\n4096,9.6,gpu07.corp.example,HF_TOKEN={SECRET} python bench.py\n".encode()
OPTIONS = ImportOptions(
    axis_column=("size",), value_column=("Triton",), unit="ms", gpu="H100", observed_at="2026-01-01", operation="add"
)
ORIGINS = "{ runs { nodes { origins { excerpt snapshot { id digest public sender { name } } } } } }"


async def send_table(api, sender=None, public=False):
    outcomes = read_all([UpstreamFile.from_bytes(TABLE, "bench.csv")], OPTIONS)
    report = await import_outcomes(api.store, sent_by(sender and sender.caller, outcomes, public=public))
    assert report.refusals == []
    return report


async def origins(api, reader=None, **options):
    [run] = (await api.data(ORIGINS, caller=reader and reader.caller, **options))["runs"]["nodes"]
    return run["origins"]


async def readable(api, reader=None, **options):
    return [SECRET in (origin["excerpt"] or "") for origin in await origins(api, reader, **options)]


async def test_the_same_bytes_from_two_senders_are_two_snapshots_each_with_its_own_readers(api, cli):
    ada, bob = await person(api, "ada", "publisher"), await person(api, "bob", "publisher")
    maintainer = await person(api, "maintainer", "maintainer")
    for sender in (ada, bob, None, ada):
        await send_table(api, sender)
    senders = [origin["snapshot"]["sender"] for origin in await origins(api)]
    assert senders == [{"name": "ada"}, {"name": "bob"}, None]
    assert await readable(api, maintainer) == [True, True, True]
    assert await readable(api, ada) == [True, False, False]
    assert await readable(api) == [False, False, False]

    await send_table(api, public=True)
    assert await readable(api) == [False, False, True]
    digest = (await origins(api))[0]["snapshot"]["digest"]
    found = await api.data("query($ref: String!) { snapshot(ref: $ref) { public sender { name } } }", {"ref": digest})
    assert found == {"snapshot": {"public": True, "sender": None}}
    await cli("audit")


async def test_a_token_shows_the_sources_that_it_speaks_for(api, cli):
    token = (await cli("token", "create", "ada", "--role", "publisher", "--source", "sol-execbench")).stdout.strip()
    assert (await cli("token", "list")).stdout.endswith("\tada\tsol-execbench\n")
    assert '"sol-execbench"' in (await cli("query", "{ viewer { sources } }", token=token)).stdout
    assert "slug" in (await cli("token", "create", "ada", "--role", "publisher", "--source", "A b", status=1)).stderr
