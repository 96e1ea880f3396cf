"""A user's own file is for its sender, the maintainers and the operator."""

from dataclasses import replace

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.services.backups import archive
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
from graph_api.store.read.log import leaves_between
from tests.importers import samples
from tests.support.people import mutation, person

SECRET = "hf_MADEUP123"
TABLE = f"size,Triton,host,cmd\n4096,9.6,gpu07.corp.example,HF_TOKEN={SECRET} python bench.py\n".encode()
OPTIONS = ImportOptions(
    axis_column=("size",), value_column=("Triton",), unit="ms", gpu="H100", observed_at="2026-01-01", operation="add"
)
ORIGINS = "{ runs { nodes { origins { excerpt snapshot { id digest public sender { name } } } } } }"


async def send_table(api, sender=None, public=False, **options):
    outcomes = read_all([UpstreamFile.from_bytes(TABLE, "bench.csv")], replace(OPTIONS, **options))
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


async def test_a_files_digest_leads_to_the_runs_of_each_of_its_senders(api):
    await send_table(api)
    await send_table(api, await person(api, "ada", "publisher"), gpu="T4")
    digest = UpstreamFile.from_bytes(TABLE, "bench.csv").digest
    assert len((await api.data(f'{{ runsNamed(text: "{digest}") }}'))["runsNamed"]) == 2


async def test_a_token_shows_the_sources_that_it_speaks_for(api, cli):
    token = (await cli("token", "create", "ada", "--role", "publisher", "--source", "sol-execbench")).stdout.strip()
    assert (await cli("token", "list")).stdout.endswith("\tada\tsol-execbench\n")
    assert '"sol-execbench"' in (await cli("query", "{ viewer { sources } }", token=token)).stdout
    assert "slug" in (await cli("token", "create", "ada", "--role", "publisher", "--source", "A b", status=1)).stderr


async def kept_pieces(api):
    return (await api.store.database.rows("MATCH (piece:FilePiece) RETURN count(piece)", {}))[0][0]


async def test_nothing_but_the_chosen_columns_leaves_a_private_file(api, cli, tmp_path):
    (path := tmp_path / "bench.csv").write_bytes(TABLE)
    options = ["--axis-column=size", "--value-column=Triton", "--unit=ms", "--gpu=H100", "--observed-at=2026-01-01"]
    assert "Files: 1 private" in (await cli("import", path, *options)).stdout
    everything = """{ findings { nodes { message } } runs { nodes {
      manifest citation implementation { manifest } workload { manifest } environment { manifest }
      origins { excerpt restated claims { value } externalId locator snapshot { name downloadUrl } }
    } } }"""
    maintainer = await person(api, "maintainer", "maintainer")
    assert SECRET in str(await api.data(everything, caller=maintainer.caller))
    [run] = (await api.data("{ runs { nodes { digest } } }"))["runs"]["nodes"]
    leaves = await leaves_between(api.store.database, 0, (await api.store.view()).size)
    shown = str([await api.data(everything), leaves])
    assert SECRET not in shown and "gpu07" not in shown
    assert SECRET in (await cli("trace", run["digest"])).stdout

    assert "Files: 1 public" in (await cli("import", path, *options, "--public")).stdout
    assert "Files: 1 public" in (await cli("import", path, *options)).stdout
    assert await readable(api) == [True]


async def test_code_and_logs_are_private_until_a_public_file_holds_them(api, cli, tmp_path):
    question = "{ runs { nodes { artifacts { text } implementation { sourceCode { text } } } } }"
    files = samples.FLASHINFER | {"traces/scale.jsonl": [samples.trace(log=SECRET)]}
    await cli("import", samples.write(tmp_path / "private", files))
    [run] = (await api.data(question))["runs"]["nodes"]
    assert run == {"artifacts": [{"text": None}], "implementation": {"sourceCode": {"text": None}}}
    assert SECRET not in str(await leaves_between(api.store.database, 0, (await api.store.view()).size))

    rewritten = {name: samples.bytes_of(name, content) + b"\n" for name, content in files.items()}
    await cli("import", samples.write(tmp_path / "public", rewritten), "--public")
    [run] = (await api.data(question))["runs"]["nodes"]
    assert run["artifacts"] == [{"text": SECRET}] and run["implementation"]["sourceCode"]["text"]


async def test_hiding_and_erasing_hold_at_every_position_and_in_backups(api, cli, tmp_path):
    ada, bob = await person(api, "ada", "publisher"), await person(api, "bob", "publisher")
    maintainer = await person(api, "maintainer", "maintainer")
    await send_table(api, ada, public=True)
    size = (await send_table(api, bob, public=True)).log_size
    adas, bobs = [origin["snapshot"] for origin in await origins(api)]
    assert await readable(api, as_of=size) == [True, True]
    assert await maintainer.refused("hide", target=adas["digest"]) == "REF_AMBIGUOUS"
    await maintainer.do("hide", target=adas["id"])
    assert await readable(api, as_of=size) == [False, True]
    await maintainer.do("unhide", target=adas["id"])
    assert await readable(api) == [True, True]

    refused = await api.error(mutation("erase"), {"input": {"target": adas["id"]}}, caller=bob.caller)
    assert refused["code"] == "FORBIDDEN"
    assert await bob.do("erase", target=adas["digest"]) == bobs["id"]
    assert await readable(api, maintainer, as_of=size) == [True, False]
    await ada.do("erase", target=adas["id"])
    assert (await send_table(api, ada, public=True)).files == {"erased": 1}
    assert await readable(api, maintainer) == [False, False] and await kept_pieces(api) == 0

    [run] = (await api.data("{ runs { nodes { digest rank } } }"))["runs"]["nodes"]
    assert run["rank"] == 1 and "Bytes: gone" in (await cli("trace", run["digest"])).stdout
    await cli("audit")
    await cli("backup", backup := tmp_path / "backup.tar.zst")
    with backup.open("rb") as file:
        assert archive.SNAPSHOTS not in {folder for folder, _, _ in archive.members(file)}
    await send_table(api)
    assert await readable(api, maintainer) == [False, False, True]
