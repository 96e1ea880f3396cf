"""Loose manifests, run records, bench records and submissions, in JSON or YAML and in any mix."""

import re
from collections.abc import Iterator
from typing import TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, refusal
from graph_api.importers.kernelindex import bench_record
from graph_api.importers.kernelindex.records import (
    RUN_RECORD_KEYS,
    RunRecord,
    RunRecords,
    manifest_at,
    native,
    origin_of,
    with_keys,
)
from graph_api.importers.links import own_url, run_url
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Outcome
from graph_api.importers.syntax.json_nodes import json_documents
from graph_api.importers.syntax.nodes import Node
from graph_api.importers.syntax.yaml_nodes import yaml_documents
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.manifests.fields import Name
from graph_api.manifests.manifest import Manifest, parse_manifest
from graph_api.manifests.models import SPECS
from graph_api.manifests.validation import shown, validator

_MANIFEST_SECTIONS = {
    "projects": ["SoftwareProject"],
    "operations": ["OperationSpec"],
    "workloads": ["WorkloadCase", "WorkloadSuite"],
}
_SECTIONS = (*_MANIFEST_SECTIONS, "implementations", "runs")

_MANIFEST_MARK = re.compile(
    rb"""apiVersion["']?\s*:\s*["']?kernelindex\.dev|kind["']?\s*:\s*["']?(?:%b)\b""" % "|".join(SPECS).encode()
)
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")
_YAML_START = re.compile(rb"""(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+(?:[\[{]|%YAML|---|-\s|["']?[\w$]+["']? *:\s)""")


class _ImplementationEntry(TypedDict):
    projectSlug: Name
    manifest: object


_check_entry = validator(_ImplementationEntry, "RECORD_INVALID")


def starts_as_data(head: bytes) -> bool:
    """Whether a file opens like JSON or YAML, and so is not prose or code that merely quotes a manifest."""
    return bool(_YAML_START.match(head))


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return starts_as_data(head) and bool(_MANIFEST_MARK.search(head) or _is_bench_record(head))


def _is_bench_record(head: bytes) -> bool:
    return all(re.search(rb"""%b["']?\s*:""" % key, head) for key in (b"implementation", b"workload", b"latencyNs"))


def _read(file: UpstreamFile, options: ImportOptions) -> Iterator[Outcome]:
    is_json = _JSON_START.match(file.head()) and not re.search(r"\.ya?ml(\.\w+)?$", file.name, re.IGNORECASE)
    documents: Iterator[Node] = json_documents(file) if is_json else yaml_documents(file)
    reader = _Reader(file)
    for index, document in enumerate(documents):
        yield from reader.read(document, "" if index == 0 else None)


class _Reader:
    """A pointer is None past a file's first document, where it would be ambiguous and the line number serves."""

    def __init__(self, file: UpstreamFile) -> None:
        self._file = file
        self._records = RunRecords()
        self._implementation_urls: dict[str, str] = {}
        self._sources: set[str] = set()
        self._given: set[str] = set()

    def read(
        self, node: Node, pointer: str | None, section: str | None = None, *, item: bool = False
    ) -> Iterator[Outcome]:
        try:
            if node.shape == "list" and not item:
                for index, child in node.children():
                    yield from self.read(child, _below(pointer, index), section, item=True)
            elif section and not item:
                if node.value() is not None:  # `runs:` with nothing under it
                    raise ExpectedError("RECORD_INVALID", f"Expected a list, found {shown(node.value())}.")
            elif section:
                yield from self._entry(node, pointer, section)
            else:
                yield from self._document(node, pointer)
        except ExpectedError as error:
            yield refusal(self._file, f"line {node.line}" + (f", {pointer}" if pointer else ""), error)

    def _document(self, node: Node, pointer: str | None) -> Iterator[Outcome]:
        members = dict(node.children()) if node.shape == "object" else {}
        if "kind" in members or "apiVersion" in members:
            yield from self._manifest(parse_manifest(node.value()), node, pointer)
        elif members.keys() >= bench_record.KEYS and "runs" not in members:
            yield from self._bench_record(node, pointer)
        elif any(key in members for key in RUN_RECORD_KEYS):
            yield from self._entry(node, pointer, "runs")
        elif "projectSlug" in members:
            yield from self._entry(node, pointer, "implementations")
        elif any(key in members for key in _SECTIONS):
            yield from self._submission(members, pointer)
        else:
            message = f"Expected a manifest, a run record or a submission, found {shown(node.value())} that is none."
            raise ExpectedError("RECORD_INVALID", message)

    def _bench_record(self, node: Node, pointer: str | None) -> Iterator[Outcome]:
        record = bench_record.bench_record(node.value())
        for manifest in (record.project, record.workload, record.implementation):
            if manifest.text not in self._given:
                self._given.add(manifest.text)
                project = record.project.metadata["name"] if manifest is record.implementation else None
                yield from self._manifest(manifest, node, pointer, project)
        origin = self._run_origin(record.run, record.protocol, node, pointer)
        yield from self._records.facts(RunRecord(record.run, record.protocol, record.environment), origin)

    def _submission(self, members: dict[str, Node], pointer: str | None) -> Iterator[Outcome]:
        for key, node in members.items():
            if key not in _SECTIONS:
                message = f"Expected one of {', '.join(_SECTIONS)}; found the unknown key {shown(key)}."
                yield refusal(self._file, f"line {node.line}", ExpectedError("RECORD_INVALID", message))
        for section in _SECTIONS:
            if section in members:
                yield from self.read(members[section], _below(pointer, section), section)

    def _entry(self, node: Node, pointer: str | None, section: str) -> Iterator[Outcome]:
        if section == "runs":
            record = self._records.parse(node.value())
            yield from self._source(record.run)
            yield from self._records.facts(record, self._run_origin(record.run, record.protocol, node, pointer))
        elif section == "implementations":
            entry = _check_entry(with_keys(node.value(), ("projectSlug", "manifest")))
            manifest = manifest_at(entry["manifest"], ["ImplementationRevision"], ["manifest"])
            yield from self._manifest(manifest, node, pointer, entry["projectSlug"])
        else:
            yield from self._manifest(manifest_at(node.value(), _MANIFEST_SECTIONS[section], ()), node, pointer)

    def _manifest(
        self, manifest: Manifest, node: Node, pointer: str | None, project: str | None = None
    ) -> Iterator[Outcome]:
        if manifest.kind == "BenchmarkRun":
            yield from self._source(manifest)
            yield ManifestFact(manifest, self._run_origin(manifest, None, node, pointer))
            return
        url = own_url(manifest)
        if url and manifest.kind == "ImplementationRevision":
            self._implementation_urls[manifest.digest] = url
        yield ManifestFact(manifest, origin_of(self._file, node, pointer or "", url=url), project)

    def _source(self, run: Manifest) -> Iterator[SourceFact]:
        if (slug := native(run, "source")) and slug not in self._sources:
            self._sources.add(slug)
            yield SourceFact(slug)

    def _run_origin(self, run: Manifest, protocol: Manifest | None, node: Node, pointer: str | None) -> Origin:
        url = run_url(run, protocol, self._implementation_urls.get(run.spec["implementationDigest"]), None)
        return origin_of(
            self._file,
            node,
            pointer or "",
            source=native(run, "source"),
            external_id=native(run, "externalId"),
            url=url,
        )


def _below(pointer: str | None, key: str) -> str | None:
    return None if pointer is None else f"{pointer}/{key}"


IMPORTER = FileImporter("kernelindex-manifests", "1", _recognises, _read)
