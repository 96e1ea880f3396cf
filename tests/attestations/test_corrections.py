"""Corrections by maintainers and by files."""

import io
import json

import pytest

from graph_api.importers.files import UpstreamFile
from graph_api.importers.synthetic import write_catalogue
from tests.support import records as make
from tests.support.people import person

STATE = "exclusions supersededBy { digest } corrections { kind author { name file { name } } }"


@pytest.fixture
def rows():
    """A synthetic export whose last run is retracted, and whose first is superseded by its second."""
    file = io.BytesIO()
    write_catalogue(file, runs=3, seed=1)
    lines = [json.loads(line) for line in file.getvalue().splitlines()]
    first, second, third = (line["row"] for line in lines[-3:])
    second["supersedesId"] = first["id"]
    third |= {"retractedAt": "2026-08-01T00:00:00Z", "retractionReason": "Wrong clock"}
    return lines


def text_of(rows, later=False):
    """A later export has other bytes, so it is another snapshot."""
    return "\n".join(map(json.dumps, rows)) + "\n" * later


async def load(api, rows, later=False):
    report = await api.load(UpstreamFile.from_bytes(text_of(rows, later).encode(), "export.jsonl"))
    assert report.refusals == []
    return [line["row"]["runDigest"] for line in rows[-3:]]


async def test_an_exports_own_corrections_are_honoured_in_its_name(api, read, rows):
    first, second, third = await load(api, rows)
    superseded, retracted = await read("run", first, STATE), await read("run", third, STATE)
    assert "SUPERSEDED" in superseded["exclusions"] and superseded["supersededBy"] == {"digest": second}
    assert "RETRACTED" in retracted["exclusions"]
    [author] = [each["author"] for each in retracted["corrections"]]
    assert author["file"] == {"name": "export.jsonl"} and author["name"].startswith("The publisher of file ")
    assert superseded["corrections"] == [{"kind": "SUPERSESSION", "author": author}]


async def test_importing_again_undoes_neither_a_retraction_nor_a_reinstatement(api, read, rows, maintainer):
    _, second, third = await load(api, rows)
    await maintainer.do("retract", target=second, reason="It cheats")
    await maintainer.do("reinstate", target=third, reason="The clock was right")
    for later in (False, True):
        await load(api, rows, later)
        assert "RETRACTED" in (await read("run", second, STATE))["exclusions"]
        assert "RETRACTED" not in (await read("run", third, STATE))["exclusions"]
    assert await api.data("{ corrections(first: 1) { totalCount } }") == {"corrections": {"totalCount": 4}}


async def test_a_publisher_cannot_correct_through_a_document(api, rows):
    publisher = await person(api, "Synthetic publisher", "publisher")
    answer = await publisher.send("publish", document=text_of(rows))
    assert {error["code"] for error in answer["userErrors"]} == {"CORRECTION_NOT_PUBLISHABLE"}
    assert await api.data("{ runs { totalCount } }") == {"runs": {"totalCount": 0}}


async def test_retracting_what_runs_rest_on_takes_them_out_until_it_is_reinstated(api, read, runs, maintainer):
    async def ranks():
        return [each["rank"] for each in (await api.data("{ runs { nodes { rank } } }"))["runs"]["nodes"]]

    snapshot = f"Snapshot:{make.snapshot().digest}"
    for target in (make.IMPLEMENTATION.digest, make.PROTOCOL.digest[7:17], make.ENVIRONMENT.digest, snapshot):
        retraction = await maintainer.do("retract", target=target, reason="Flawed")
        assert await maintainer.do("retract", target=target, reason="Flawed") == retraction
        assert await ranks() == [None] * 3
        assert await maintainer.refused("reinstate", target=runs[0], reason="Not this") == "NOT_RETRACTED"
        await maintainer.do("reinstate", target=target, reason="Sound")
        assert await ranks() == [3, 2, 1]
    corrections = (await read("run", runs[0], "corrections { reason author { name } }"))["corrections"]
    assert (
        corrections
        == [{"reason": reason, "author": {"name": "Synthetic maintainer"}} for reason in ("Flawed", "Sound")] * 4
    )
    assert await maintainer.refused("retract", target=make.WORKLOAD.digest, reason="No") == "NOT_FOUND"
    assert await maintainer.refused("retract", target=runs[0], reason=" ") == "BAD_TEXT"


async def test_supersession_cannot_loop(runs, maintainer):
    first, second, third = runs
    await maintainer.do("supersede", run=first, by=second, reason="Rerun")
    await maintainer.do("supersede", run=second, by=third, reason="Rerun")
    for run, by, code in ((third, first, "LOOP"), (third, third, "LOOP"), (first, third, "ALREADY_SUPERSEDED")):
        assert (await maintainer.refused("supersede", run=run, by=by, reason="Rerun")).endswith(code)


async def test_each_mutation_of_an_operation_answers_at_its_own_position(api, run, maintainer):
    payload = "(input: $input) { correction { target { ... on Run { rank } } } }"
    query = f"mutation($input: CorrectionInput!) {{ a: retract{payload} b: reinstate{payload} c: retract{payload} }}"
    data = await api.data(query, {"input": {"target": run, "reason": "Why"}}, caller=maintainer.caller)
    assert [each["correction"]["target"]["rank"] for each in data.values()] == [None, 1, None]


async def test_provenance_shows_who_attested_and_who_corrected(read, run, author, maintainer):
    attestation = "Attestation:" + await author.attest("REPRODUCED", run)
    correction = await maintainer.do("retract", target=run, reason="Why")
    found = (await read("run", run, "provenance { nodes { id } edges { from kind to } }"))["provenance"]
    edges = {tuple(edge.values()) for edge in found["edges"]}
    assert {
        (attestation, "ABOUT", f"Run:{run}"),
        (attestation, "BY", author.id),
        (correction, "BY", maintainer.id),
    } <= edges
    assert {end for start, _, to in edges for end in (start, to)} == {node["id"] for node in found["nodes"]}
