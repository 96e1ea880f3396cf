"""The five questions, asked of us and of the peer."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from statistics import fmean, geometric_mean

from benchmarks import questions
from benchmarks.bench import Bench, Json, say
from benchmarks.datasets import export_store, peer_data
from benchmarks.load import drive, require_wrk, warm_up
from benchmarks.markdown import number, table, times
from benchmarks.new_runs import WRITES_A_SECOND, NewRuns
from benchmarks.operations import operations, operations_in
from benchmarks.peer.process import FOLDER, Peer
from benchmarks.questions import QUESTIONS
from benchmarks.servers import Server
from benchmarks.stores import Neo4j, neo4j_in

TITLE = "Five questions"
MODES = {
    "peer": "Peer",
    "peer-cached": "Peer with Yoga's response cache",
    "uncached": "Ours, caches off",
    "writes": f"Ours, beside {WRITES_A_SECOND} writes a second",
    "cached": "Ours, no writes",
}


@dataclass(frozen=True)
class _Side:
    neo4j: Neo4j
    server: Server
    bodies: dict[str, list[bytes]]


def measure(bench: Bench, earlier: Json) -> Json:
    """Figures of modes, questions and connections that are left out stay as they were."""
    require_wrk()
    export, asked = export_store(bench), operations("questions")
    drawn = questions.draw(asked, bench.questions, export.keys, bench.random("reads"))
    results = {"figures": {}} | earlier
    with ExitStack() as stack:
        ours = stack.enter_context(neo4j_in(stack.enter_context(export.copy())))
        sides: dict[str, _Side] = {}
        if peer_modes := [mode for mode in ("peer", "peer-cached") if mode in bench.modes]:
            peer, theirs = Peer(bench.work), stack.enter_context(neo4j_in(peer_data(export, ours).data))
            results["node"] = peer.node_version
            bodies = questions.bodies_of(operations_in(FOLDER / "questions.graphql"), drawn)
            for mode in peer_modes:
                sides[mode] = _Side(theirs, stack.enter_context(peer.serve(theirs, caches=mode != "peer")), bodies)
        servers: dict[bool, Server] = {}
        for mode in ("uncached", "cached", "writes"):
            if mode in bench.modes:
                caches = mode != "uncached"
                servers[caches] = servers.get(caches) or stack.enter_context(ours.serve(caches=caches))
                sides[mode] = _Side(ours, servers[caches], questions.bodies_of(asked, drawn))

        _check_and_warm(bench, sides)
        turns: dict[tuple[str, str, int], list[Json]] = defaultdict(list)
        _take_turns(bench, {mode: side for mode, side in sides.items() if mode != "writes"}, turns, None)
        # Writes change the data, so they come last, and the peer takes its turns again beside them.
        if "writes" in sides:
            writer = NewRuns(ours, _groups_read(ours, export.keys), bench.random("writes"))
            for _ in range(1 + 2 * bench.warmup):
                writer.add()
            _take_turns(bench, {mode: sides[mode] for mode in ("peer", "writes") if mode in sides}, turns, writer)

    for (mode, question, connections), taken in turns.items():
        mean = {name: fmean(turn[name] for turn in taken) for name in taken[0]}
        results["figures"].setdefault(str(connections), {}).setdefault(mode, {})[question] = mean
    results["keys"] = results.get("keys", {}) | {name: len(variables) for name, variables in drawn.items()}
    return results


def _check_and_warm(bench: Bench, sides: dict[str, _Side]) -> None:
    """Asking for every key also fills the caches. A Neo4j is warmed through the first side that uses it."""
    expected: dict[str, questions.Answers] = {}
    checked: set[Server] = set()
    warm: set[Neo4j] = set()
    for mode, side in sides.items():
        if side.server in checked:
            continue
        checked.add(side.server)
        say(f"Checking and warming: {MODES[mode]}")
        for question, bodies in side.bodies.items():
            answers = questions.answers_of(side.server, bodies)
            questions.require_same(MODES[mode], bodies, answers, expected.setdefault(question, answers))
        seconds = bench.warmup // 4 if side.neo4j in warm else bench.warmup
        warm_up(side.server, list(side.bodies.values()), seconds, bench.seed)
        warm.add(side.neo4j)


def _take_turns(
    bench: Bench, sides: dict[str, _Side], turns: dict[tuple[str, str, int], list[Json]], writer: NewRuns | None
) -> None:
    for connections, question, (mode, side) in product(bench.connections, bench.questions, sides.items()):
        beside = {"meanwhile": writer.keep_adding} if writer and mode == "writes" else {}
        figures = drive(
            side.server,
            side.bodies[question],
            connections=connections,
            seconds=bench.seconds,
            seed=bench.seed,
            **beside,
        )
        turns[mode, question, connections].append(figures | {"neo4j_mb": side.neo4j.resident_mb()})
        say(f"{question:8} {connections:2} {mode:12} {figures['per_second']:8,.0f}/s  p50 {figures['p50_ms']:.1f} ms")


def _groups_read(ours: Neo4j, keys: Json) -> list[str]:
    query = operations("setup")["groupsOf"].text
    pages = [ours.ask(query, workload=workload)["workload"]["comparisonGroups"] for workload in keys["sharedWorkload"]]
    return sorted({*keys["largeGroup"], *(group["key"] for page in pages for group in page["nodes"])})


def ratios(by_mode: Json, mode: str) -> dict[str, float]:
    """Throughput over the peer's, for the questions that both have answered."""
    peer, ours = by_mode.get("peer", {}), by_mode.get(mode, {})
    return {
        name: ours[name]["per_second"] / peer[name]["per_second"] for name in QUESTIONS if name in peer.keys() & ours
    }


def report(results: Json) -> list[str]:
    keys = ", ".join(f"{name} {count:,}" for name, count in results["keys"].items())
    blocks = [f"Keys: {keys}." + (f" The peer ran on Node.js {results['node']}." if "node" in results else "")]
    for connections, by_mode in sorted(results["figures"].items(), key=lambda each: -int(each[0])):
        modes = [mode for mode in MODES if mode in by_mode]
        head = [f"{connections} connection{'s' * (connections != '1')}", *QUESTIONS]
        blocks += [
            "Requests a second, and against the peer:",
            table([*head, "Geometric mean", "Worst"], (_throughput_row(by_mode, mode) for mode in modes)),
            "Median / 99th percentile in ms, and the most resident memory in MB:",
            table([*head, "Server", "Neo4j"], (_latency_row(by_mode[mode], mode) for mode in modes)),
        ]
        if writes := [figures["writes_per_second"] for figures in by_mode.get("writes", {}).values()]:
            behind = " It fell behind, which flatters that mode." if min(writes) < 0.9 * WRITES_A_SECOND else ""
            blocks.append(f"The writer made {min(writes):.1f} to {max(writes):.1f} writes a second.{behind}")
    return blocks


def _throughput_row(by_mode: Json, mode: str) -> list[str]:
    against = {} if mode == "peer" else ratios(by_mode, mode)
    cells = [
        number(by_mode[mode].get(name, {}).get("per_second"))
        + (f" ({times(against[name])})" if name in against else "")
        for name in QUESTIONS
    ]
    whole = len(against) == len(QUESTIONS)
    summary = [times(geometric_mean(against.values())), times(min(against.values()))] if whole else ["", ""]
    return [MODES[mode], *cells, *summary]


def _latency_row(by_question: Json, mode: str) -> list[str]:
    figures = [by_question.get(name) for name in QUESTIONS]
    cells = [f"{number(each['p50_ms'])} / {number(each['p99_ms'])}" if each else "" for each in figures]
    memory = [number(max(each[name] for each in by_question.values())) for name in ("server_mb", "neo4j_mb")]
    return [MODES[mode], *cells, *memory]
