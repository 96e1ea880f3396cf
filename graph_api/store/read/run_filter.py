"""Each way to narrow a list of runs: a field of the filter, or the node that the list belongs to."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.policy.dtypes import dtype_named
from graph_api.policy.refs import actor_id
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, is_current, worded
from graph_api.store.model.records import url_key
from graph_api.store.read import filter_values
from graph_api.store.views.categories import CATEGORY_OF_RUN
from graph_api.times import micros_of

FEW = 2000  # runs, which are quicker to reach and sort than to meet in an ordered index

_YEAR_ONE = -micros_of("0001-01-01T00:00:00Z")
_LAST = "g"  # sorts after every `order`


class Condition(NamedTuple):
    """In Cypher. A filter's value is the parameter with its name. It needs one of the first three."""

    on_run: str | None = None  # over `node`
    on_category: str | None = None  # over `category`
    on_workload: str | None = None  # over `workload`
    prelude: str = ""  # binds what the others use
    # Where to look for the runs, if there is a better way than through every category or every run:
    model: str | None = None  # the GPU model that they are all on
    workloads: str | None = None  # binds each `workload` that they are on
    reach: str | None = None  # binds them as `node`, where no ordered index has them together
    before_reach: str = ""  # binds what `reach` and `wide` use
    exact: bool = False  # `reach` binds no run that fails `on_run`
    narrow: bool = False  # `reach` is always the best way
    wide: str | None = None  # a cheap test of whether they are more than a few
    # How it is given:
    field: str | None = None  # of the API's filter, if that is not its name
    value: Callable[[Any], Any] = lambda given: given  # gives the parameter; None if it excludes no run


def is_ranked(run: str = "node") -> str:
    return statement("filters/ranked", run=run)


def reaches_many(match: str, few: int = FEW) -> str:
    return f"COUNT {{ {match}\nRETURN 0 LIMIT {few + 1} }} > {few}"


def gpus_meant(names: str, returned: str = "gpu.key") -> str:
    """A list of the GPUs that one of these names means."""
    return statement(
        "filters/gpus", condition=f"any(wanted IN {names} WHERE {statement('filters/gpu')})", returned=returned
    )


def _by_origin(stored: str, name: str) -> Condition:
    equal = f"origin.{stored} = ${name}"
    reach = f"MATCH (node:Run)-[origin:READ_FROM]->() USING INDEX SEEK origin:READ_FROM({stored}) WHERE {equal}"
    # As EXISTS, the planner may scan the whole index of origins for each run.
    return Condition(
        f"any(origin IN [(node)-[read:READ_FROM]->() | read] WHERE {equal} AND origin.at < at)",
        reach=reach,
        wide=reaches_many(reach),
    )


def _is_tagged(operation: str) -> str:
    return f"any(tag IN {worded(operation, 'tags')} WHERE tag =~ $tag)"


def _sent_by(actor: str) -> Condition:
    snapshots = f"MATCH (sender:Actor {{id: {actor}}})<-[:SENT_BY]-(sent)"
    return Condition(
        f"any(sending IN [(node)-[read:READ_FROM]->(file) WHERE read.at < at | file.sender] WHERE sending = {actor})",
        reach=f"{snapshots}\nMATCH (sent)<-[:READ_FROM]-(node:Run)",
        wide=reaches_many(f"{snapshots}<-[:READ_FROM]-()"),
    )


def _only_sent_by(actor: str) -> Condition:
    return _sent_by(actor)._replace(on_run=statement("runs/only_sent_by", run="node", actor=actor, at="at"))


def _of_project(project: str, slug: str) -> Condition:
    belongs = f"part.heldAt < at AND {slug} IN split({worded('part', 'project')}, ' ')"
    return Condition(
        _linked("OF", belongs),
        reach=f"MATCH ({project})<-[:PART_OF]-(part) WHERE {belongs}\nMATCH (part)<-[:OF]-(node)",
        exact=True,
        wide=reaches_many(f"MATCH ({project})<-[:PART_OF]-()"),
    )


def _linked(step: str, condition: str) -> str:
    """Not as EXISTS, which the planner may answer from an index that has many matches, for each run."""
    return f"any(part IN [(node)-[:{step}]->(found) | found] WHERE {condition})"


def _of_implementation(index: str, condition: str) -> Condition:
    found = f"MATCH (part:Implementation) USING INDEX part:Implementation({index}) WHERE {condition}"
    return Condition(_linked("OF", condition), reach=f"{found}\nMATCH (part)<-[:OF]-(node)", exact=True)


def _of_operation(condition: str) -> str:
    return f"workload.heldAt < at AND any(operation IN [(workload)-[:INSTANCE_OF]->(found) | found] WHERE {condition})"


def _has_dtype(category: str, dtype: str) -> str:
    """`fp8` means each of its formats."""
    return f"any(held IN split({category}.dtypes, ' ') WHERE held = {dtype} OR held STARTS WITH {dtype} + '_')"


_SOURCE = worded("node", "source")
_IS_KERNEL = f"part.heldAt < at AND {worded('part', 'kernel')} = $kernel"
_KERNELS = statement("filters/kernels", kernel="$kernel", operation="IS NOT NULL", found="part")
_GPU_KNOWN = "coalesce(node.gpuSince, node.at) < at"
_SNAPSHOTS = "MATCH (part:Snapshot) USING INDEX part:Snapshot(digest) WHERE part.digest STARTS WITH $snapshot"
_IN_SNAPSHOTS = f"{_SNAPSHOTS}\nMATCH (part)<-[:READ_FROM]-(node:Run)"
_NAMES = statement(
    "filters/names",
    own=worded("part", "names"),
    named=worded("named", "names"),
    projects=worded("part", "project"),
)
_NAMED = statement("filters/named", reworded=statement("filters/reworded", word="word"))
OPERATIONS_CALLED = statement(
    "filters/operations",
    reworded=statement("filters/reworded", word="$operation.name"),
    called=worded("named", "called"),
)

# Of those with `workloads` or a `reach`, the most selective comes first.
WITHIN_AXES = f"all(axis IN $axes WHERE all(size IN [{statement('filters/axis')}] WHERE axis.min <= size <= axis.max))"

FILTERS = {
    "externalId": _by_origin("externalId", "externalId")._replace(narrow=True),
    "implementation": _of_implementation("digest", "part.digest STARTS WITH $implementation")._replace(
        narrow=True, value=filter_values.digest_start
    ),
    "workload": Condition(
        on_workload="workload.digest STARTS WITH $workload",
        workloads="MATCH (workload:Workload) USING INDEX workload:Workload(digest) "
        "WHERE workload.digest STARTS WITH $workload",
        value=filter_values.digest_start,
    ),
    "operation": Condition(
        on_workload=_of_operation(
            "operation.digest STARTS WITH $operation.prefix "
            f"OR (operation.heldAt < at AND $operation.name IN {worded('operation', 'called')})"
        ),
        workloads=f"{OPERATIONS_CALLED}\nMATCH (named)<-[:INSTANCE_OF]-(workload)",
        value=filter_values.operation,
    ),
    "tag": Condition(
        on_workload=_of_operation(f"operation.heldAt < at AND {_is_tagged('operation')}"),
        workloads=statement("filters/tagged", tagged=_is_tagged("named")),
        value=filter_values.tag,
    ),
    "commit": _of_implementation("commit", "part.commit STARTS WITH $commit AND part.heldAt < at")._replace(
        value=filter_values.commit
    ),
    "upstreamUrl": _by_origin("urlKey", "upstreamUrl")._replace(value=url_key),
    "project": _of_project(":Project {slug: $project}", "$project"),
    "kernel": Condition(
        _linked("OF", _IS_KERNEL),
        reach=f"{_KERNELS}\nWITH part WHERE {_IS_KERNEL}\nMATCH (part)<-[:OF]-(node)",
        exact=True,
        # Not `_KERNELS`: within COUNT, Neo4j 5.26 hides the outer variables from `CALL (*)`.
        wide=reaches_many(
            "MATCH (part:Implementation) USING INDEX part:Implementation(kernel, operation) "
            "WHERE part.kernel = $kernel AND part.operation IS NOT NULL"
        ),
        value=str.casefold,
    ),
    "words": Condition(
        f"all(names IN [{_NAMES}] WHERE all(word IN $words WHERE names CONTAINS word))",
        before_reach=f"WITH *, head([word IN $words WHERE NOT {reaches_many(_NAMED)}]) AS rare\n",
        reach=f"WITH coalesce(rare, $words[0]) AS word\n{_NAMED}",
        wide="rare IS NULL",
        field="text",
        value=filter_values.other_words,
    ),
    "snapshot": Condition(
        "any(origin IN [(node)-[read:READ_FROM]->() | read] "
        "WHERE origin.at < at AND endNode(origin).digest STARTS WITH $snapshot)",
        reach=_IN_SNAPSHOTS,
        wide=reaches_many(_IN_SNAPSHOTS),
        value=filter_values.digest_start,
    ),
    "sender": _sent_by("$sender")._replace(value=actor_id),
    "gpu": Condition(
        f"node.gpu = model AND node.gpuName IN variants AND {_GPU_KNOWN}",
        "category.gpu = model AND category.gpuName IN variants",
        prelude=f"WITH *, {gpus_meant('[$gpu]', 'gpu')} AS meant\n"
        "WITH *, meant[0].modelKey AS model, [gpu IN meant | gpu.key] AS variants\n",
        model="model",
        value=filter_values.gpu,
    ),
    "gpus": Condition(
        f"node.gpuName IN gpus AND {_GPU_KNOWN}",
        "category.gpuName IN gpus",
        prelude=f"WITH *, {gpus_meant('$gpus')} AS gpus\n",
        value=filter_values.gpus,
    ),
    "gpuWords": Condition(
        f"all(word IN $gpuWords WHERE word = node.gpu) AND {_GPU_KNOWN}",
        "all(word IN $gpuWords WHERE word = category.gpu)",
        model="$gpuWords[0]",
        field="text",
        value=filter_values.gpu_words,
    ),
    "dtypeWords": Condition(
        f"all(word IN $dtypeWords WHERE CASE WHEN EXISTS {{ MATCH (kept:Category {{id: {CATEGORY_OF_RUN}}}) "
        f"WHERE {_has_dtype('kept', 'word.dtype')} }} THEN true ELSE {_NAMES} CONTAINS word.text END)",
        field="text",
        value=filter_values.dtype_words,
    ),
    "source": Condition(f"{_SOURCE} = $source", "category.source = $source"),
    "status": Condition("node.status = $status", "category.status = $status", value=lambda status: status.value),
    "operationFamily": Condition(on_category="category.family = $operationFamily"),
    "minEvidence": Condition(on_category="category.evidence >= $minEvidence", value=lambda level: level.value or None),
    "dtype": Condition(on_category=_has_dtype("category", "$dtype"), value=lambda text: dtype_named(text[:300])),
    "language": Condition(on_category="category.language = $language", value=str.lower),
    "license": Condition(on_category="toLower(category.license) = toLower($license)"),
    "axes": Condition(on_workload=WITHIN_AXES, value=lambda given: filter_values.axes(given) or None),
    "leading": Condition(
        f"EXISTS {{ MATCH (lead:Leader {{run: node.at}}) WHERE {is_current('lead')} }}", value=lambda only: only or None
    ),
    "setRecord": Condition(
        statement("filters/set_record", ranked=is_ranked(), rival=is_ranked("rival")), value=lambda only: only or None
    ),
}

PARENTS: dict[Kind, Condition] = {
    graph.WORKLOAD: Condition(
        "node.workloadAt = parent.at",
        workloads="WITH *, parent AS workload",
        wide=f"COUNT {{ (parent)<-[:ON]-() }} > {FEW}",
    ),
    graph.GROUP: Condition(
        "node.group = parent.id",
        workloads="MATCH (parent)-[:FOR_WORKLOAD]->(workload)",
        wide=f"COUNT {{ (parent)<-[:COMPARED_IN]-() }} > {FEW}",
    ),
    graph.OPERATION: Condition(
        on_workload="workload.heldAt < at AND workload.operation = parent.digest",
        workloads="MATCH (parent)<-[:INSTANCE_OF]-(workload)",
    ),
    graph.IMPLEMENTATION: Condition(reach="MATCH (parent)<-[:OF]-(node)", narrow=True),
    graph.PROJECT: _of_project("parent", "parent.slug"),
    graph.SNAPSHOT: Condition(
        "EXISTS { MATCH (node)-[read:READ_FROM]->(parent) WHERE read.at < at }",
        reach="MATCH (parent)<-[:READ_FROM]-(node:Run)",
        wide=f"COUNT {{ (parent)<-[:READ_FROM]-() }} > {FEW}",
    ),
    graph.ACTOR: _only_sent_by("parent.id"),
    graph.GPU: Condition(
        f"node.gpuName = parent.key AND {_GPU_KNOWN}", "category.gpuName = parent.key", model="parent.modelKey"
    ),
    graph.PROTOCOL: Condition(on_category="category.protocol = parent.digest"),
    graph.ENVIRONMENT: Condition(on_category="category.environment = parent.digest"),
    graph.SOURCE: Condition(f"{_SOURCE} = parent.slug", "category.source = parent.slug"),
}


class RunFilter(NamedTuple):
    values: Mapping[str, Any]  # by the names of `FILTERS`
    low: str = ""  # of `order`, inclusive
    high: str = _LAST

    def parameters(self, after: str | None = None) -> dict[str, Any]:
        return {**self.values, "low": self.low, "high": min(self.high, after or _LAST)}


NO_FILTER = RunFilter({})


def run_filter(argument: str = "filter", /, **given: Any) -> RunFilter:
    """From the fields of the API's filter. Its bounds of time are in microseconds, and exclusive."""
    values = {}
    for name, condition in FILTERS.items():
        if (value := given.get(field := condition.field or name)) is not None:
            try:
                values[name] = condition.value(value)
            except ExpectedError as error:
                raise ExpectedError(error.code, error.message, [argument, field]) from None
    after, before = given.get("observedAfter"), given.get("observedBefore")
    return RunFilter(
        {name: value for name, value in values.items() if value is not None},
        "" if after is None else time_key(after + 1),
        _LAST if before is None else time_key(before),
    )


def time_key(micros: int) -> str:
    """Sorts as the time does. With a position after it, it is a run's `order`."""
    return f"{max(micros + _YEAR_ONE, 0):015x}"
