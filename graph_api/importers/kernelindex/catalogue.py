"""The catalogue export: one `{"table", "row"}` a line, parents first. It is streamed, and every claim is recomputed."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, refusal
from graph_api.importers.kernelindex import rows
from graph_api.importers.kernelindex.records import (
    KERNELINDEX,
    RunRecord,
    RunRecords,
    check_claim,
    manifest_at,
    native,
    origin_of,
)
from graph_api.importers.links import SOURCE_PAGES, own_url, public_url, run_url
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.importers.spilling import SpillingMap
from graph_api.importers.syntax.json_nodes import JsonNode, is_json_lines, json_lines
from graph_api.ledger.facts import CorrectionFact, ManifestFact, Origin, SourceFact
from graph_api.manifests.canonical import canonical
from graph_api.manifests.validation import shown, validator
from graph_api.policy.comparison import comparison_key, correctness_key
from graph_api.policy.measurement import metric_key, primary_measurement

SYNTHETIC_SOURCE = "synthetic"

_DERIVED_TABLES = ("measurements", "record_events", "artifacts")
_DERIVED_LINE = re.compile(rb'\{"table": ?"(?:%b)"' % "|".join(_DERIVED_TABLES).encode())
_TABLE = re.compile(rb'"table"\s*:\s*"\w+"')
_ROW = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*+\{\s*+(?:"table"\s*:\s*"\w+"\s*,\s*)?"row"\s*:', re.MULTILINE)
_MAX_REASON_LENGTH = 2000

_check_line = validator(rows.Line, "ROW_INVALID")
_check_source = validator(rows.SourceRow, "ROW_INVALID")
_check_project = validator(rows.ProjectRow, "ROW_INVALID")
_check_operation = validator(rows.OperationRow, "ROW_INVALID")
_check_alias = validator(rows.AliasRow, "ROW_INVALID")
_check_workload = validator(rows.WorkloadRow, "ROW_INVALID")
_check_implementation = validator(rows.ImplementationRow, "ROW_INVALID")
_check_run = validator(rows.RunRow, "ROW_INVALID")


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return bool(_ROW.search(head) and _TABLE.search(head))


def _read(file: UpstreamFile, options: ImportOptions) -> Iterator[Outcome]:
    credited = False
    for outcome in _Catalogue(file, permalinks=True).outcomes():
        if not credited and not isinstance(outcome, Refused | Skipped):
            credited = True
            yield KERNELINDEX
        yield outcome


def _is_synthetic(file: UpstreamFile, head: bytes) -> bool:
    return _recognises(file, head) and b'"slug":"%b"' % SYNTHETIC_SOURCE.encode() in head.partition(b"\n")[0]


def _read_synthetic(file: UpstreamFile, options: ImportOptions) -> Iterator[Outcome]:
    """A generated catalogue is not KernelIndex's: it gets neither that credit nor permalinks there."""
    yield from _Catalogue(file, permalinks=False).outcomes()


def _again(
    file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions
) -> Iterator[Outcome]:
    """Parses one line. A run's row holds all that its digest rests on."""
    if node := next((node for node in json_lines(file) if str(node.line) == origin.locator), None):
        row = _check_run(_check_line(node.value())["row"])
        yield ManifestFact(RunRecords().parse(row["manifest"]).run, origin_of(file, node))


class _Catalogue:
    """Of earlier rows it keeps only what later ones need, and digests as 32 bytes: there may be millions."""

    def __init__(self, file: UpstreamFile, *, permalinks: bool) -> None:
        if not is_json_lines(file):
            message = "Expected an export with one whole row on each line, found it reformatted or cut short."
            raise ExpectedError("JSON_INVALID", message)
        self._permalinks = permalinks
        self._file = file
        self._records = RunRecords(keep_titles=not permalinks)  # synthetic ones say that they are
        self._aliases = _aliases_by_operation(file)
        self._sources: dict[str | None, SourceFact] = {}
        self._project_slugs: dict[str, str] = {}
        self._workloads: SpillingMap[tuple[str, str]] = SpillingMap()  # operation digest, correctness key
        self._implementation_urls: SpillingMap[str] = SpillingMap()
        self._runs: SpillingMap[bytes] = SpillingMap()
        self._supersessions: list[tuple[str, str, Origin]] = []  # the older run's id, the newer run's digest

    def outcomes(self) -> Iterator[Outcome]:
        readers: dict[str, Callable[[Any, JsonNode], Iterable[Outcome]]] = {
            "sources": self._source,
            "projects": self._project,
            "operations": self._operation,
            "operation_aliases": self._alias,
            "workloads": self._workload,
            "implementations": self._implementation,
            "benchmark_runs": self._run,
        }
        skipped: Counter[str] = Counter()
        for node in json_lines(self._file):
            if _DERIVED_LINE.match(node.written) and node.written.endswith(b"}}"):
                continue
            try:
                line = _check_line(node.value())
                if reader := readers.get(line["table"]):
                    yield from reader(line["row"], node)
                elif line["table"] not in _DERIVED_TABLES:
                    skipped[line["table"]] += 1
            except ExpectedError as error:
                yield refusal(self._file, f"line {node.line}", error)
        yield from (self._supersession(*waiting) for waiting in self._supersessions)
        yield from (Skipped(_why_skipped(table), count) for table, count in skipped.items())

    def _source(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_source(columns)
        policy = row.get("policy") or {}
        self._sources[row["id"]] = source = SourceFact(
            row["slug"],
            name=row.get("name"),
            url=public_url(policy.get("url")) or SOURCE_PAGES.get(row["slug"]),
            license=policy.get("license"),
            attribution=policy.get("attribution"),
            terms=policy.get("terms"),
        )
        yield source

    def _project(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_project(columns)
        self._project_slugs[row["id"]] = row["slug"]
        manifest = manifest_at(row["manifest"], ["SoftwareProject"], ["manifest"])
        yield ManifestFact(
            manifest,
            origin_of(self._file, node, url=own_url(manifest)),
            project=None if row["slug"] == manifest.metadata["name"] else row["slug"],
            name=None if row["name"] == manifest.spec["name"] else row["name"],
        )

    def _operation(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_operation(columns)
        manifest = manifest_at(row["manifest"], ["OperationSpec"], ["manifest"])
        check_claim(row["semanticDigest"], manifest.digest, ["semanticDigest"])
        slugs = [] if row["slug"] == manifest.metadata["name"] else [row["slug"]]
        aliases = tuple(dict.fromkeys(slugs + self._aliases.get(row["id"], [])))
        origin = origin_of(self._file, node, url=own_url(manifest))
        yield ManifestFact(manifest, origin, aliases=aliases, tags=tuple(row.get("tags") or ()))

    def _alias(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_alias(columns)
        if row["alias"] not in self._aliases.get(row["operationId"], ()):
            yield Skipped("operation aliases that stand after the workloads")

    def _workload(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_workload(columns)
        manifest = manifest_at(row["manifest"], ["WorkloadCase", "WorkloadSuite"], ["manifest"])
        check_claim(row["workloadDigest"], manifest.digest, ["workloadDigest"])
        operation, correctness = manifest.spec["operationSpecDigest"], correctness_key(manifest.spec)
        self._workloads[_packed(manifest.digest)] = sys.intern(operation), sys.intern(correctness)
        yield ManifestFact(manifest, origin_of(self._file, node, url=own_url(manifest)))

    def _implementation(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_implementation(columns)
        manifest = manifest_at(row["manifest"], ["ImplementationRevision"], ["manifest"])
        check_claim(row["implementationDigest"], manifest.digest, ["implementationDigest"])
        if url := own_url(manifest):
            self._implementation_urls[_packed(manifest.digest)] = sys.intern(url)
        yield ManifestFact(manifest, origin_of(self._file, node, url=url), self._project_slugs.get(row["projectId"]))

    def _run(self, columns: object, node: JsonNode) -> Iterator[Outcome]:
        row = _check_run(columns)
        record = self._records.parse(row["manifest"], ["manifest"])
        self._check_run_claims(row, record)
        run, source = record.run, self._sources.get(row["sourceId"])
        implementation_url = self._implementation_urls.get(_packed(run.spec["implementationDigest"]))
        origin = origin_of(
            self._file,
            node,
            source=source.slug if source else native(run, "source"),
            external_id=native(run, "externalId"),
            url=run_url(run, record.protocol, implementation_url, source.url if source else None),
            index_id=row["id"] if self._permalinks else None,
            published_at=row.get("publishedAt"),
        )
        self._runs[row["id"]] = _packed(run.digest)
        yield from self._records.facts(record, origin)
        if row.get("retractedAt"):
            yield CorrectionFact("retraction", "Run", run.digest, _reason(row.get("retractionReason")), origin=origin)
        if older := row.get("supersedesId"):
            self._supersessions.append((older, run.digest, origin))

    def _check_run_claims(self, row: rows.RunRow, record: RunRecord) -> None:
        check_claim(row["runDigest"], record.run.digest, ["runDigest"])
        check_claim(row["protocolKey"], record.protocol.digest, ["protocolKey"])
        check_claim(row["environmentKey"], record.environment.digest, ["environmentKey"])
        workload = record.run.spec["workloadDigest"]
        # Without its workload a run's keys cannot be checked. No harm follows: claimed keys are never stored.
        if known := self._workloads.get(_packed(workload)):
            operation, correctness = known
            check_claim(row["correctnessKey"], correctness, ["correctnessKey"])
            key = comparison_key(
                operation=operation,
                workload=workload,
                protocol=record.protocol.digest,
                environment=record.environment.digest,
                correctness=correctness,
                metric=metric_key(primary_measurement(record.run.spec)),
            )
            check_claim(row["comparisonKey"], key, ["comparisonKey"])

    def _supersession(self, older_id: str, newer: str, origin: Origin) -> Outcome:
        older = self._runs.get(older_id)
        if older is None or older == _packed(newer):
            message = f"Expected the id of another valid run of this file, found {shown(older_id)}."
            return Refused(self._file.name, f"line {origin.locator}", "RUN_UNKNOWN", message, ("supersedesId",))
        target = "sha256:" + older.hex()
        return CorrectionFact("supersession", "Run", target, "Superseded in KernelIndex.", by=newer, origin=origin)


def _aliases_by_operation(file: UpstreamFile) -> dict[str, list[str]]:
    """Aliases follow their operations in the file, but belong in the same fact, so they are read ahead."""
    aliases = defaultdict(list)
    for node in json_lines(file, progress=False):
        with suppress(ExpectedError):  # the main pass reports it
            line = _check_line(node.value())
            if line["table"] in ("workloads", "benchmark_runs"):
                break
            if line["table"] == "operation_aliases":
                row = _check_alias(line["row"])
                aliases[row["operationId"]].append(row["alias"])
    return aliases


def _packed(digest: str) -> bytes:
    return bytes.fromhex(digest.removeprefix("sha256:"))


def _reason(given: object) -> str:
    if not given:
        return "Retracted in KernelIndex."
    return (given if isinstance(given, str) else canonical(given).decode())[:_MAX_REASON_LENGTH]


def _why_skipped(table: str) -> str:
    is_serving = table.startswith("serving_") or table == "model_revisions"
    return f"rows of {shown(table)}, " + ("which is about model serving" if is_serving else "an unknown table")


IMPORTER = FileImporter("kernelindex-export", "1", _recognises, _read, KERNELINDEX.slug, _again)
SYNTHETIC_IMPORTER = FileImporter("synthetic-export", "1", _is_synthetic, _read_synthetic, SYNTHETIC_SOURCE, _again)
