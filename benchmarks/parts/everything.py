"""Every root field, mutation, command and explorer page, on the export and on the large store."""

from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path

from graphql import OperationType

from benchmarks.bench import Bench, BenchmarkError, Json, say
from benchmarks.commands import COMMANDS, WHOLE_STORE, Commands
from benchmarks.datasets import STORES, export_store, large_store, scratch
from benchmarks.markdown import table
from benchmarks.mutations import Mutations
from benchmarks.operations import Keys, Operation, explorer_pages, operations
from benchmarks.stores import Neo4j, neo4j_in
from benchmarks.timing import Timer, median_of, slowness
from graph_api.policy.roles import Role
from graph_api.schema.root import GRAPHQL_SCHEMA
from graph_api.services.tokens import create_token

TITLE = "Everything else"
_KINDS = {"roots": "Root field", "explorer": "Explorer", "mutations": "Mutation", "commands": "Command"}
_NEED_A_TOKEN = {"viewer", "reports", "openReports"}
_MUTATION_ROUNDS = 5


def without_entry() -> list[str]:
    """The schema's root fields and mutations that no operation here asks for."""
    covered = {
        (operation.definition.operation, field)
        for file in ("roots", "kernels", "mutations")
        for operation in operations(file).values()
        for field in operation.root_fields
    }
    return [
        f"{root.name}.{field}"
        for kind in OperationType
        if (root := GRAPHQL_SCHEMA.get_root_type(kind))
        for field in root.fields
        if (kind, field) not in covered
    ]


def measure(bench: Bench, earlier: Json) -> Json:
    """Writes go to a copy of the export, and to the large store itself."""
    if missing := without_entry():
        raise BenchmarkError(f"Expected an entry in benchmarks/operations/ for {', '.join(missing)}.")
    stores = earlier.get("stores", {})
    for name in bench.stores:
        dataset = export_store(bench) if name == "export" else large_store(bench)
        with dataset.copy() if name == "export" else nullcontext(dataset.data) as data:
            stores[name] = _time_store(bench, data, dataset.keys, whole_store=name == "export" or bench.whole_store)
    return {"stores": stores}


def _time_store(bench: Bench, data: Path, keys: Keys, *, whole_store: bool) -> Json:
    with scratch(bench.work / "commands") as files:
        commands = Commands(data, files, keys, bench.random("commands"))
        commands.time_help()
        with neo4j_in(data) as neo4j:
            token = neo4j.run(create_token(neo4j.store, "Synthetic maintainer", Role.MAINTAINER))
            timed = _time_operations(bench, neo4j, token, keys)
            say("Timing commands")
            commands.time_with_neo4j_running(neo4j, token, whole_store=whole_store)
        commands.time_with_neo4j_stopped()
    timed["commands"] = commands.figures()
    wanted = [name for name in COMMANDS if whole_store or name not in WHOLE_STORE]
    timed["commands"] |= _not_timed(wanted, [name for name in timed["commands"] if "--help" not in name])
    timed["mutations"] |= _not_timed(operations("mutations"), timed["mutations"])
    return timed


def _time_operations(bench: Bench, neo4j: Neo4j, token: str, keys: Keys) -> Json:
    roots, random = operations("roots"), bench.random("everything")
    with neo4j.serve(caches=False) as server:
        timer = Timer(bench, server, random)
        say("Warming")
        timer.warm_up(roots, keys)
        say("Timing mutations")
        mutations = Mutations(neo4j, server, token, keys, random)
        timed: Json = {"mutations": mutations.time(_MUTATION_ROUNDS), "roots": {}, "explorer": {}}
        keys = {**keys, "signingKey": mutations.signing_keys or [""]}
        say("Timing root fields and the explorer's pages")
        for name, root in roots.items():
            timed["roots"][name] = timer.time(root, keys, token=token if root.root_fields & _NEED_A_TOKEN else None)
        for name, page in explorer_pages().items():
            timed["explorer"][name] = timer.time(page, _keys_of_page(page, roots.values(), keys))
    return timed


def _keys_of_page(page: Operation, roots: Collection[Operation], keys: Keys) -> Keys:
    """A page names its variables as it likes, so each takes the keys that the same argument takes here first."""
    kinds = {place: name for root in reversed(list(roots)) for place, name in root.root_variables.items()}
    return {variable: keys[kinds[place]] for place, variable in page.root_variables.items() if place in kinds}


def _not_timed(wanted: Collection[str], timed: Collection[str]) -> Json:
    reached = {name.split()[0].rstrip(",") for name in timed}
    return {name: {"error": "No step reached it."} for name in wanted if name not in reached}


def report(results: Json) -> list[str]:
    stores = {STORES[name]: results["stores"][name] for name in STORES if name in results["stores"]}
    blocks = ["Medians in ms, worst first, with caches off and one connection. Each command is run once."]
    for kind, heading in _KINDS.items():
        columns = [timed[kind] for timed in stores.values()]
        worst = {
            name: max(slowness(each[name]) for each in columns if name in each) for each in columns for name in each
        }
        rows = [
            [f"`{name}`", *(median_of(each[name]) if name in each else "" for each in columns)]
            for name in sorted(worst, key=worst.__getitem__, reverse=True)
        ]
        if rows:
            blocks.append(table([heading, *stores], rows))
    return blocks
