"""What KernelIndex's formats share: the run record, and checks of what a file claims."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.syntax.nodes import Node
from graph_api.importers.titles import retitled
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.manifests.manifest import Manifest, parse_manifest
from graph_api.manifests.validation import shown

KERNELINDEX = SourceFact("kernelindex", name="KernelIndex", url="https://kernelindex.com")
RUN_RECORD_KEYS = ("run", "protocol", "environment")
_MAX_REMEMBERED = 4096


@dataclass(frozen=True, slots=True)
class RunRecord:
    run: Manifest
    protocol: Manifest
    environment: Manifest


class RunRecords:
    """Reads the run records of one file. Each repeats its protocol and environment, which are parsed and given once."""

    def __init__(self, *, keep_titles: bool = False) -> None:
        self._keep_titles = keep_titles
        self._parsed: dict[tuple[str, bytes], Manifest] = {}
        self._given: set[str] = set()

    def parse(self, record: object, at: Sequence[str] = ()) -> RunRecord:
        record = with_keys(record, RUN_RECORD_KEYS, at)
        run = manifest_at(record["run"], ["BenchmarkRun"], [*at, "run"])
        protocol = self._repeated(record["protocol"], "BenchmarkProtocol", [*at, "protocol"])
        environment = self._repeated(record["environment"], "ExecutionEnvironment", [*at, "environment"])
        for name, manifest in (("protocolDigest", protocol), ("environmentDigest", environment)):
            check_claim(run.spec[name], manifest.digest, [*at, "run", "spec", name])
        return RunRecord(run, protocol, environment)

    def facts(self, record: RunRecord, origin: Origin) -> Iterator[ManifestFact]:
        for manifest in (record.protocol, record.environment):
            if manifest.text not in self._given:
                self._given.add(manifest.text)
                yield ManifestFact(
                    retitled(manifest) if origin.source and not self._keep_titles else manifest,
                    Origin(origin.snapshot, origin.locator, origin.span),
                )
        yield ManifestFact(record.run, origin)

    def _repeated(self, document: object, kind: str, at: Sequence[str]) -> Manifest:
        try:
            key = kind, orjson.dumps(document)
        except orjson.JSONEncodeError:
            return manifest_at(document, [kind], at)
        if key not in self._parsed:
            if len(self._parsed) >= _MAX_REMEMBERED:
                self._parsed.clear()
                self._given.clear()
            self._parsed[key] = manifest_at(document, [kind], at)
        return self._parsed[key]


def manifest_at(document: object, kinds: Sequence[str], at: Sequence[str]) -> Manifest:
    """Parses the manifest that stands at the path `at` of its record, and must be of one of `kinds`."""
    try:
        manifest = parse_manifest(document)
    except ExpectedError as error:
        raise ExpectedError(error.code, error.message, [*at, *error.field]) from None
    if manifest.kind not in kinds:
        raise ExpectedError("KIND_UNEXPECTED", f"Expected {' or '.join(kinds)}, found {manifest.kind}.", [*at, "kind"])
    return manifest


def with_keys(record: object, keys: Sequence[str], at: Sequence[str] = ()) -> Mapping[str, Any]:
    if isinstance(record, dict) and record.keys() == set(keys):
        return record
    found = shown(record)
    if isinstance(record, dict):
        unknown = [f"the unknown key {shown(key)}" for key in record if key not in keys]
        found = unknown[0] if unknown else f"no {next(key for key in keys if key not in record)!r}"
    raise ExpectedError("RECORD_INVALID", f"Expected an object with the keys {', '.join(keys)}; found {found}.", at)


def check_claim(claimed: str, computed: str, at: Sequence[str]) -> None:
    if claimed != computed:
        message = f"Expected {computed}, which is what the content hashes to, found the claim {claimed}."
        raise ExpectedError("DIGEST_MISMATCH", message, at)


def native(run: Manifest, key: str) -> str | None:
    """A field of the run's `sourceNative`."""
    return run.spec.get("sourceNative", {}).get(key) or None


def origin_of(file: UpstreamFile, node: Node, pointer: str = "", **details: Any) -> Origin:
    return Origin(file.digest, pointer or str(node.line), node.span, **details)
