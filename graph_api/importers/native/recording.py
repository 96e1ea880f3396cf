"""Turns the records of a tool's file into facts: each manifest once, and nothing from a record that is refused."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import EVERY_RECORD, FileImporter, SetImporter, refusal
from graph_api.importers.native.conversions import present, slug
from graph_api.importers.outcomes import Outcome
from graph_api.importers.privacy import holds_home_path
from graph_api.importers.syntax.csv_rows import Row
from graph_api.importers.syntax.json_nodes import JsonNode
from graph_api.importers.titles import shared_metadata, shortened
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.manifests.canonical import canonical
from graph_api.manifests.manifest import API_VERSION, Manifest, parse_manifest

Spec = dict[str, Any]


class _Whole(NamedTuple):
    written: bytes
    span: tuple[int, int]
    line: int = 1


@dataclass(frozen=True)
class Record:
    """A part of a file, as written."""

    file: UpstreamFile
    node: JsonNode | Row | _Whole
    locator: str

    @classmethod
    def at(cls, file: UpstreamFile, node: JsonNode | Row, *pointer: str | int) -> Self:
        parts = (str(part).replace("~", "~0").replace("/", "~1") for part in pointer)
        return cls(file, node, "".join(f"/{part}" for part in parts) or str(node.line))

    @classmethod
    def whole(cls, file: UpstreamFile, data: bytes) -> Self:
        return cls(file, _Whole(data, (0, len(data))), "1")

    @property
    def json(self) -> JsonNode:
        assert isinstance(self.node, JsonNode)
        return self.node

    @property
    def row(self) -> Row:
        assert isinstance(self.node, Row)
        return self.node

    @property
    def url(self) -> str | None:
        url = self.file.url
        if url and self.file.commit and "/blob/" in url:
            # GitHub draws a table unless asked for its text.
            return url + ("?plain=1" if url.endswith(".csv") else "") + f"#L{self.node.line}"
        return url

    def origin(self, **details: Any) -> Origin:
        details.setdefault("url", self.url)
        return Origin(self.file.digest, self.locator, self.node.span, **details)


def publishable(text: str | None, length: int = 200) -> str | None:
    """Facts are public for ever, so text with a local path in it stays out of them."""
    return text[:length] if text and not holds_home_path(text.encode()) else None


class Recorder:
    """With `only`, the locator of one record, it passes over all others."""

    def __init__(self, importer: FileImporter | SetImporter, only: str | None = None) -> None:
        self._importer = importer
        self._only = only
        self._given: dict[object, str] = {}
        self._fresh: dict[object, str] = {}
        self._pending: list[Outcome | UpstreamFile] = []

    def each(self, records: Iterable[Record], read: Callable[[Record], object]) -> Iterator[Outcome | UpstreamFile]:
        for record in records:
            if self._only not in (None, EVERY_RECORD, record.locator):
                continue
            self._pending, self._fresh = [], {}
            try:
                read(record)
            except ExpectedError as error:
                pointer = f", {record.locator[:200]}" if record.locator.startswith("/") else ""
                yield refusal(record.file, f"line {record.node.line}{pointer}", error)
            else:
                self._given |= self._fresh
                yield from self._pending

    def note(self, outcome: Outcome) -> None:
        self._pending.append(outcome)

    def add(
        self,
        kind: str,
        spec: Spec,
        record: Record,
        title: str,
        *,
        project: str | None = None,
        project_prefix: str = "",
        tags: Sequence[str] = (),
        **metadata: Any,
    ) -> str:
        """Any manifest but a run. Returns its digest. `project` is the name of an implementation's project."""
        key = kind, _written(spec), title, project, *tags
        if digest := self._given.get(key) or self._fresh.get(key):
            return digest
        project = publishable(project)
        project_slug = slug(project_prefix + slug(project)) if project else None
        if project:
            self.add("SoftwareProject", {"name": project}, record, project, name=project_slug)
        manifest = _manifest(kind, spec, title, **metadata)
        kept = tuple(filter(None, map(publishable, tags)))
        self._pending += [record.file, ManifestFact(manifest, record.origin(), project_slug, tags=kept)]
        self._fresh[key] = manifest.digest
        return manifest.digest

    def environment(self, hardware: Spec, record: Record, software: Spec, **more: Any) -> str:
        return self._shared("ExecutionEnvironment", {"hardware": hardware, "software": software, **more}, record)

    def protocol(self, spec: Spec, record: Record) -> str:
        return self._shared("BenchmarkProtocol", spec, record)

    def _shared(self, kind: str, spec: Spec, record: Record) -> str:
        key = kind, _written(spec)
        if not (digest := self._given.get(key) or self._fresh.get(key)):
            digest = self._fresh[key] = self.add(kind, spec, record, shared_metadata(kind, spec)["title"])
        return digest

    def run(
        self,
        spec: Spec,
        record: Record,
        title: str,
        source: SourceFact,
        *,
        reading: Mapping[str, Any],
        companions: Sequence[UpstreamFile] = (),
        origin: Mapping[str, Any] | None = None,
        **metadata: Any,
    ) -> ManifestFact:
        """`reading` and `companions` are all that it takes to read the record again."""
        importer, digests = self._importer, [file.digest for file in companions]
        reading = {"format": importer.name, "version": importer.version, "companions": digests, **reading}
        if holds_home_path(_written(reading)):
            raise _local_path()
        details = {
            "source": source.slug,
            "external_id": spec["sourceNative"].get("externalId"),
            "reading": {key: value for key, value in reading.items() if value},
            **(origin or {}),
        }
        fact = ManifestFact(_manifest("BenchmarkRun", spec, title, **metadata), record.origin(**details))
        if source not in self._given and source not in self._fresh:
            self._fresh[source] = source.slug
            self._pending.append(source)
        self._pending += [*companions, fact]
        return fact


def _written(value: Mapping[str, Any]) -> bytes:
    """For comparing and searching, at a tenth of the canonical form's cost."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        return canonical(value)  # which says what is wrong


def _manifest(
    kind: str,
    spec: Spec,
    title: str,
    name: str | None = None,
    description: str | None = None,
    author: str | None = None,
    labels: Mapping[str, str | None] | None = None,
    link: str | None = None,
) -> Manifest:
    shown_title = publishable(shortened(title))
    metadata = present(
        name=slug(publishable(name) or shown_title or kind),
        title=shown_title,
        description=publishable(description, 2000),
        authors=[{"name": publishable(author)}] if publishable(author) else None,
        labels=present(**{key: publishable(text) for key, text in (labels or {}).items()}) or None,
        sourceRefs=[{"url": link}] if link else None,
    )
    manifest = parse_manifest({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec})
    if holds_home_path(manifest.text.encode()):
        raise _local_path()
    return manifest


def _local_path() -> ExpectedError:
    message = "Expected names that can be published, found a local path in one. Make the path relative."
    return ExpectedError("LOCAL_PATH", message)
