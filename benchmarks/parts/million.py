"""A large synthetic store against the export, and its giants. Each run leaves a few more runs in that store."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from statistics import geometric_mean, median
from typing import NamedTuple

from graphql import parse

from benchmarks import questions
from benchmarks.bench import Bench, Json, say
from benchmarks.datasets import Dataset, export_store, large_store, peer_data, size_mb
from benchmarks.keys import GPU_WITHOUT_GIANTS, PAGE_GPU
from benchmarks.load import drive, require_wrk, warm_up
from benchmarks.markdown import number, table, times
from benchmarks.new_runs import NewRuns
from benchmarks.operations import Keys, Operation, operations, operations_in
from benchmarks.peer.process import FOLDER, Peer
from benchmarks.servers import Server
from benchmarks.stores import Neo4j, neo4j_in
from benchmarks.timing import Timer, median_of
from graph_api.ledger.facts import CorrectionFact

TITLE = "A large store"
_PAGE = 100
_PAGE_WITHOUT_GIANTS = "page, of a GPU that no giant ran on"
_WRITES_TIMED = 20
_SMALL_GROUPS = 20
_CHECKED = 200  # answers to each question


class _Side(NamedTuple):
    server: Server
    warming: dict[str, list[bytes]]  # other keys, so that warming does not fetch the very pages that are timed
    timed: dict[str, list[bytes]]


def measure(bench: Bench, earlier: Json) -> Json:
    require_wrk()
    export, large = export_store(bench), large_store(bench)
    loading = large.loading | {"store_mb": size_mb(large.data)}
    with neo4j_in(large.data) as neo4j, neo4j.serve(caches=False) as server:
        five = _five_questions(bench, export, large, neo4j, server)
        giants = _giants(bench, neo4j, server, large.keys) if bench.giants else {}
        retracting = _time_retracting(neo4j, large.keys["snapshot"][0]) if bench.whole_store else {}
        return {"loading": loading, "five": five, "retracting": retracting, **giants}


def _five_questions(bench: Bench, export: Dataset, large: Dataset, ours: Neo4j, large_server: Server) -> Json:
    asked, connections = _with_variant(operations("questions")), bench.connections[0]
    names = [*bench.questions, *[_PAGE_WITHOUT_GIANTS] * ("page" in bench.questions)]

    def side(server: Server, dataset: Dataset, texts: Mapping[str, Operation]) -> _Side:
        draws = (questions.draw(asked, names, dataset.keys, bench.random(each)) for each in ("warming", "million"))
        return _Side(server, *(questions.bodies_of(texts, drawn) for drawn in draws))

    figures: Json = {name: {} for name in names}
    with ExitStack() as stack:
        sides = {"large": side(large_server, large, asked)}
        if "peer" in bench.baselines:
            copy = peer_data(large, ours)
            theirs = stack.enter_context(neo4j_in(copy.data))
            server = stack.enter_context(Peer(bench.work).serve(theirs, caches=False))
            sides["peer"] = side(server, large, _with_variant(operations_in(FOLDER / "questions.graphql")))
            _require_same(sides["large"], sides["peer"], copy.loading["log_size"])
        server = stack.enter_context(stack.enter_context(neo4j_in(export.data)).serve(caches=False))
        sides["export"] = side(server, export, asked)
        for name, (server, others, _) in sides.items():
            say(f"Warming: {name}")
            for each in others.values():
                questions.answers_of(server, each[:5])
            warm_up(server, list(others.values()), bench.warmup, bench.seed)
        for question in names:
            for name, (server, _, bodies) in sides.items():
                turn = drive(server, bodies[question], connections=connections, seconds=bench.seconds, seed=bench.seed)
                figures[question][name] = turn
                say(f"{question:8} {name:7} {turn['per_second']:8,.0f}/s")
    return {"connections": connections, "figures": figures}


def _with_variant(asked: dict[str, Operation]) -> dict[str, Operation]:
    text = asked["page"].text.replace(PAGE_GPU, GPU_WITHOUT_GIANTS).replace("$time", "$timeWithoutGiants")
    return asked | {_PAGE_WITHOUT_GIANTS: Operation(text, parse(text).definitions[0])}


def _require_same(ours: _Side, peer: _Side, position: int) -> None:
    """At the position that the peer's copy was made at, since each run of this part adds to our store."""
    say("Checking the peer's answers")
    for question, bodies in peer.warming.items():
        expected = questions.answers_of(ours.server, ours.warming[question][:_CHECKED], position)
        answers = questions.answers_of(peer.server, bodies[:_CHECKED])
        questions.require_same("The peer", bodies[:_CHECKED], answers, expected)


def _giants(bench: Bench, neo4j: Neo4j, server: Server, keys: Keys) -> Json:
    """Times each read at the head, writes to every group that they name, and times them again at the old position."""
    random, asked = bench.random("giants"), operations("giants")
    small = random.sample(keys["largeGroup"], min(_SMALL_GROUPS, len(keys["largeGroup"])))
    timer = Timer(bench, server, random)
    keys = {**keys, "largeGroup": small}
    reads = {name: (operation, keys) for name, operation in asked.items()}
    for name, cursor in _cursors_of_last_pages(neo4j, keys).items():
        reads[f"{name}, last"] = asked[name], {**keys, "after": [cursor]}
    say("Timing the giants")
    position = neo4j.log_size()
    timed = {name: {"head": timer.time(*read)} for name, read in reads.items()}

    adding = _time_adding(neo4j, bench, {"giant": keys["groupOfGiantGroup"], "small": small})
    for group in (*small, *keys["groupOfGiantWorkload"]):
        NewRuns(neo4j, [group], random).add()
    say("Timing them at the earlier position")
    for name, (operation, inputs) in reads.items():
        timed[name]["earlier"] = timer.time(operation, inputs, as_of=None if "after" in inputs else position)
    return {"reads": dict(sorted(timed.items())), "adding_ms": adding}


def _time_retracting(neo4j: Neo4j, snapshot: str) -> Json:
    """The whole store rests on it. Reinstating it leaves every rank as it was."""
    say("Retracting and reinstating every run")
    seconds = {}
    for kind in ("retraction", "reinstatement"):
        start = time.perf_counter()
        neo4j.run(neo4j.store.write([CorrectionFact(kind, "Snapshot", snapshot, "A synthetic correction.")]))
        seconds[kind] = time.perf_counter() - start
    return seconds


def _cursors_of_last_pages(neo4j: Neo4j, keys: Keys) -> dict[str, str]:
    setup = operations("setup")

    def skip(query: str, ref: str) -> str:
        page = neo4j.ask(setup[query].text, ref=ref, first=1)["of"]["list"]
        for left in range(page["totalCount"] - _PAGE - 1, 0, -500):
            page = neo4j.ask(setup[query].text, ref=ref, first=min(left, 500), after=page["pageInfo"]["endCursor"])
            page = page["of"]["list"]
        return page["pageInfo"]["endCursor"]

    [[observed]] = neo4j.cypher(
        "MATCH (run:Run) WHERE run.order > '' WITH run ORDER BY run.order SKIP $skip LIMIT 1 RETURN run.observedAt",
        skip=_PAGE + 1,
    )
    return {
        "allRunsPage": neo4j.ask(setup["skipRuns"].text, before=observed)["runs"]["pageInfo"]["endCursor"],
        "giantRankingPage": skip("skipRanking", keys["groupOfGiantGroup"][0]),
        "giantWorkloadPage": skip("skipWorkload", keys["giantWorkload"][0]),
    }


def _time_adding(neo4j: Neo4j, bench: Bench, groups: Keys) -> dict[str, float]:
    writers = {size: NewRuns(neo4j, each, bench.random(f"adding to {size}")) for size, each in groups.items()}
    rounds = [{size: writer.add() for size, writer in writers.items()} for _ in range(_WRITES_TIMED + bench.warmup)]
    return {size: median(each[size] for each in rounds[-_WRITES_TIMED:]) * 1000 for size in writers}


def report(results: Json) -> list[str]:
    loading, five = results["loading"], results["five"]
    beside, runs = loading["reads"], loading["runs"]
    return [
        f"{runs:,} synthetic runs, whose rows are shorter than real ones. The giants are a group of {runs // 10:,} "
        f"runs, a workload with {runs // 10:,} and a run with {runs // 100:,} attestations.",
        f"The import took {number(loading['seconds'])} s, or {number(runs / loading['seconds'])} runs a second, of "
        f"which {number(loading['seconds_to_first_run'])} s went on the workloads and implementations that come first. "
        f"Python held {number(loading['python_mb'])} MB at most, and Neo4j {number(loading['neo4j_mb'])} MB at "
        f"the end. The store takes {number(loading['store_mb'])} MB. "
        f"Meanwhile {beside['answered']:,} reads were answered "
        f"(median {number(beside['median_ms'])} ms, slowest {number(beside['worst_ms'])} ms) "
        f"and {beside['failed']} failed.",
        table(
            ["Up to run", *(number(held) for held, _ in loading["stretches"])],
            [["Runs a second", *(number(rate) for _, rate in loading["stretches"])]],
        ),
        f"Caches off, {five['connections']} connections, keys from the whole store but the giants:",
        table(
            [
                "Question",
                "Export, a second",
                "Large store",
                "Kept",
                "Answer on the export, kB",
                "On the large store",
                "Peer on the large store",
                "Against the peer",
            ],
            (_question_row(name, **sides) for name, sides in five["figures"].items()),
        ),
        *_against_the_peer(five["figures"]),
        *(_giants_report(results) if "reads" in results else ()),
        *(f"The {kind} of all its runs takes {number(seconds)} s." for kind, seconds in results["retracting"].items()),
    ]


def _against_the_peer(figures: Json) -> list[str]:
    compared = [sides for name, sides in figures.items() if name in questions.QUESTIONS and "peer" in sides]
    ratios = [sides["large"]["per_second"] / sides["peer"]["per_second"] for sides in compared]
    if len(ratios) < len(questions.QUESTIONS):
        return []
    return [f"Against the peer: {times(geometric_mean(ratios))} in the geometric mean, {times(min(ratios))} at worst."]


def _giants_report(results: Json) -> list[str]:
    adding = results["adding_ms"]
    return [
        "Caches off, one connection, in ms. For the earlier position, runs are first added to the giants and the small "
        "rankings; then last pages are read by their old cursors, and the rest with `asOf`.",
        table(
            ["Read", "At the head", "Slowest", "At the earlier position"],
            (
                [name, median_of(each["head"]), number(each["head"].get("worst_ms")), median_of(each["earlier"])]
                for name, each in results["reads"].items()
            ),
        ),
        f"Adding a run takes {number(adding['giant'])} ms in the giant group "
        f"and {number(adding['small'])} ms in a small one.",
    ]


def _question_row(name: str, export: Json, large: Json, peer: Json | None = None) -> list[str]:
    rates, sizes = (
        [number(side[figure] / unit) for side in (export, large)]
        for figure, unit in (("per_second", 1), ("answer_bytes", 1000))
    )
    against = [number(peer["per_second"]), times(large["per_second"] / peer["per_second"])] if peer else ["", ""]
    return [name, *rates, f"{large['per_second'] / export['per_second']:.0%}", *sizes, *against]
