import asyncio
import io
import json

import pytest

from graph_api.importers.files import UpstreamFile
from graph_api.importers.synthetic import write_catalogue
from graph_api.schema.engine import Engine, Request
from graph_api.services import importing
from graph_api.store.model import summary
from graph_api.store.store import Store, open_store
from graph_api.store.write import writer
from tests.support import records as make

PAGE = """query ($after: String, $first: Int! = 2) { runs(first: $first, after: $after) {
  totalCount pageInfo { hasNextPage hasPreviousPage endCursor } edges { cursor node { rank primary { value } } } } }"""
RANKS = "{ runs { nodes { rank gapToLeader exclusions } } }"


def values(page):
    return [(edge["node"]["primary"]["value"], edge["node"]["rank"]) for edge in page["edges"]]


async def test_later_writes_do_not_shift_a_list_that_is_being_paged(api):
    size = await api.write(*make.facts(*(make.run(10 + n, second=n) for n in range(3))))
    first = (await api.data(PAGE))["runs"]
    await api.write(*make.facts(make.run(1), make.run(2, second=9)))
    answer = await api.answer(PAGE, {"after": first["pageInfo"]["endCursor"]})
    assert (values(first), values(answer["data"]["runs"])) == ([(12, 3), (11, 2)], [(10, 1)])
    assert (answer["extensions"]["logSize"], answer["data"]["runs"]["totalCount"]) == (size, 3)
    assert values((await api.data(PAGE, {"after": first["edges"][0]["cursor"]}))["runs"]) == [(11, 2), (10, 1)]
    conflict = await api.error(PAGE, {"after": first["pageInfo"]["endCursor"]}, as_of=size + 1)
    assert conflict["code"] == "POSITION_CONFLICT"


async def test_a_large_ranking_pages_the_same_after_later_writes(api, monkeypatch):
    monkeypatch.setattr(summary, "CHUNK_SIZE", 2)
    size = await api.write(*make.facts(*(make.run(100 + n // 2 * 2, second=n) for n in range(60))))
    query = """query ($after: String) { comparisonGroups { nodes {
      ranking(first: 25, after: $after) { pageInfo { hasNextPage endCursor } nodes { rank } } } } }"""
    after = (await api.data(query))["comparisonGroups"]["nodes"][0]["ranking"]["pageInfo"]["endCursor"]
    await api.write(*make.facts(make.run(1), make.run(131)))
    answer = await api.answer(query, {"after": after})
    ranked = answer["data"]["comparisonGroups"]["nodes"][0]["ranking"]["nodes"]
    assert [run["rank"] for run in ranked] == [n // 2 + 1 for n in range(25, 50)]
    assert answer["extensions"]["logSize"] == size


async def test_as_of_takes_a_time(api):
    size = await api.write(*make.facts(make.run(10)))
    moment = (await api.data("{ snapshots { nodes { importedAt } } }"))["snapshots"]["nodes"][0]["importedAt"]
    later = await api.write(*make.facts(make.run(5), file="later"))
    for as_of, expected in [(moment, size), ("2001-01-01T01:00:00+01:00", 0), ("2999-01-01T00:00:00Z", later)]:
        assert (await api.answer(PAGE, as_of=as_of))["extensions"]["logSize"] == expected


@pytest.mark.parametrize(
    ("query", "variables", "as_of", "code"),
    [
        (PAGE, {"first": 501}, None, "PAGE_SIZE_INVALID"),
        (PAGE, {"first": -1}, None, "PAGE_SIZE_INVALID"),
        (PAGE, {"after": "é not a cursor"}, None, "CURSOR_INVALID"),
        (PAGE, {"first": "many"}, None, "BAD_USER_INPUT"),
        (PAGE, None, 99, "POSITION_INVALID"),
        (PAGE, None, "2026-01-01", "POSITION_INVALID"),
        ("{ runs {", None, None, "GRAPHQL_PARSE_FAILED"),
        ("{ nothing }", None, None, "GRAPHQL_VALIDATION_FAILED"),
        (
            '{ runs(filter: {observedAfter: "2026-01-01T00:00"}) { totalCount } }',
            None,
            None,
            "GRAPHQL_VALIDATION_FAILED",
        ),
        ("{ workloads(first: 500) { nodes { runs(first: 500) { nodes { id } } } } }", None, None, "COST_EXCEEDED"),
        ('{ run(ref: "00000000") {' + " supersededBy {" * 25 + " id" + " }" * 27, None, None, "LIMIT_EXCEEDED"),
        ("query A { __typename } query B { __typename }", None, None, "OPERATION_NOT_FOUND"),
    ],
)
async def test_a_bad_request_gets_its_code_and_the_log_size(api, query, variables, as_of, code):
    for _ in range(60):  # a refusal waits only a second for the log size
        answer = await api.answer(query, variables, as_of=as_of)
        if answer["extensions"]["logSize"] is not None:
            break
    assert [error["extensions"]["code"] for error in answer["errors"]] == [code]
    assert answer["extensions"]["logSize"] == 0


async def test_an_ambiguous_ref_lists_its_matches_and_spoils_no_other_field(api):
    digests = [f"sha256:{'ab' * 4}{end * 56}" for end in "01"]
    runs = [make.run(1, on=make.Named(digest)) for digest in digests]
    await api.write(*make.facts(*runs))
    answer = await api.answer('{ a: workload(ref: "abababab") { digest } b: workload(ref: "abababab1") { digest } }')
    assert answer["data"] == {"a": None, "b": {"digest": digests[1]}}
    assert answer["errors"][0]["extensions"]["code"] == "REF_AMBIGUOUS"
    assert all(digest in answer["errors"][0]["message"] for digest in digests)


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("s", [(None, None, ["NON_POSITIVE_VALUE"]), (2, 1, []), (1, 0, [])]),
        ("tokens_per_s", [(None, None, ["NON_POSITIVE_VALUE"]), (1, 0, []), (2, 1, [])]),
        (
            "points",
            [(None, None, ["NON_POSITIVE_VALUE", "UNKNOWN_DIRECTION"])] + [(None, None, ["UNKNOWN_DIRECTION"])] * 2,
        ),
    ],
)
async def test_the_unit_says_which_way_is_better(api, unit, expected):
    await api.write(*make.facts(*(make.run(value, unit=unit, second=n) for n, value in enumerate([2, 4, 0]))))
    assert [tuple(run.values()) for run in (await api.data(RANKS))["runs"]["nodes"]] == expected


async def test_a_placeholder_is_filled_in_and_the_fullest_metadata_counts(api):
    query = """{ runs { nodes { title origins { restated } comparisonGroup { key }
      workload { title axes { name value } operation { family } } } } }"""
    before = await api.write(*make.facts(make.run(1, title="first")))
    await api.write(*make.facts(make.run(1, title="second"), *make.PARENTS, file="later"))
    [early], [late] = [(await api.data(query, as_of=size))["runs"]["nodes"] for size in (before, None)]
    assert early["workload"] == {"title": None, "axes": None, "operation": None}
    assert early["comparisonGroup"]["key"] is None
    assert late["workload"] == {"title": "size-1", "axes": [{"name": "n", "value": 1}], "operation": {"family": "gemm"}}
    assert late["comparisonGroup"]["key"].startswith("sha256:")
    assert (early["title"], late["title"]) == ("first", "second")
    assert late["origins"][1]["restated"]["metadata"]["title"] == "second"


async def test_a_citation_keeps_a_title_as_text(api):
    run = make.run(8_530_000, title="50% of } \\input{x}")
    await api.write(*make.facts(run))
    query = "{ runs { nodes { text: citation bibtex: citation(format: BIBTEX) csl: citation(format: CSL_JSON) } } }"
    [cited] = (await api.data(query))["runs"]["nodes"]
    assert f"latency (mean) 8530000 ns, observed 2026-01-01, {run.digest}" in cited["text"]
    assert r"50\% of \textbraceright{} \textbackslash{}input" in cited["bibtex"]
    assert json.loads(cited["csl"])[0]["title"] == "50% of } \\input{x}"


async def test_usual_shapes_take_one_round_trip_and_others_do_not_grow_with_the_page(export_api):
    usual = """query ($n: Int!) {
      runs(first: $n) { nodes { rank title implementation { project { name } } origins { snapshot { name } } } }
      workload(ref: "fdd2286d0938") { runs(first: $n) { edges { node { rank environment { gpu { name } } } } }
        comparisonGroups { nodes { leader { title } ranking(first: $n) { totalCount nodes { rank } } } } } }"""
    heavy = """query ($n: Int!) { runs(first: $n) { totalCount nodes { citation origins { excerpt }
      provenance { nodes { id } } comparisonGroup { recordHistory(first: 2) { nodes { rank } } }
      workload { acrossGpus { gpu { name } runCount } runs(first: 0) { totalCount } } } } }"""

    async def trips(query, size):
        before = export_api.store.database.round_trips
        await export_api.data(query, {"n": size})
        return export_api.store.database.round_trips - before

    assert await trips(usual, 5) == await trips(usual, 200) == 1
    assert await trips(heavy, 3) == await trips(heavy, 150)


@pytest.mark.long
async def test_readers_beside_an_import_never_see_a_position_without_all_of_its_facts(api, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_FACTS", 60)
    monkeypatch.setattr(summary, "CHUNK_SIZE", 4)
    write_catalogue(catalogue := io.BytesIO(), runs=900, seed=3, giant_group=200)
    query = """{ runs(first: 40) { totalCount nodes { digest rank implementation { title } origins { locator } } }
      b200: runs(first: 0, filter: {gpu: "B200"}) { totalCount } workloads(first: 0) { totalCount }
      comparisonGroups(first: 15) { nodes { leader { digest } runs(first: 0) { totalCount } } } }"""
    await api.data(query)
    seen, answered = {}, asyncio.Condition()

    async def write_until_seen(*arguments, **options):
        """However slow reads are, the import does not run away from them."""
        receipt = await writer.write(*arguments, **options)
        async with answered:
            await answered.wait_for(lambda: receipt.size in seen)
        return receipt

    async def read():
        while not loading.done():
            answer = await api.answer(query)
            assert "errors" not in answer and seen.setdefault(answer["extensions"]["logSize"], answer) == answer
            async with answered:
                answered.notify()

    monkeypatch.setattr(importing, "write", write_until_seen)
    async with asyncio.timeout(300), asyncio.TaskGroup() as tasks:
        loading = tasks.create_task(api.load(UpstreamFile.from_bytes(catalogue.getvalue(), "synthetic.jsonl")))
        for _ in range(3):
            tasks.create_task(read())
    assert len(seen) > 10
    for size, answer in seen.items():
        assert await api.answer(query, as_of=size) == answer


async def test_the_next_start_finishes_a_write_cut_short_between_its_commits(api, scratch_server, monkeypatch):
    statement = writer.statement
    with monkeypatch.context() as crash:
        crash.setattr(writer, "statement", lambda name: 1 / 0 if name == "writes/raise_head" else statement(name))
        with pytest.raises(ZeroDivisionError):
            await api.write(*make.facts(make.run(1)))
    assert (await api.data(PAGE))["runs"]["totalCount"] == 0
    assert (await api.data(PAGE, as_of="2999-01-01T00:00:00Z"))["runs"]["totalCount"] == 0
    async with open_store(*scratch_server):
        assert (await api.data(PAGE))["runs"]["totalCount"] == 1


async def test_cached_answers_are_never_stale_and_stay_within_their_setting(api):
    engine = Engine(Store(api.store.database, api.store.settings.model_copy(update={"cache_mb": 1})))
    for count in range(1, 4):
        await api.write(*make.facts(make.run(count)))
        for _ in range(2):
            assert json.loads((await engine.answer(Request(PAGE))).body)["data"]["runs"]["totalCount"] == count
    padded = "query ($r: String!) { run(ref: $r) { id } }" + " " * 20_000
    for number in range(80):
        await engine.answer(Request(padded, {"r": f"{number:08}"}))
    assert 10 < len(engine.answers) < 55
    assert engine.answers.currsize <= 2**20
