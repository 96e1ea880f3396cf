"""A solution as an implementation. Only a published one gets its benchmark's repository and licence."""

from pathlib import PurePosixPath
from typing import NotRequired, TypedDict

from graph_api.importers.native.conversions import language_of, present
from graph_api.importers.native.places import Place
from graph_api.importers.native.recording import Record, Recorder, Spec, publishable
from graph_api.importers.native.traces.definitions import Definition
from graph_api.importers.native.traces.dialects import FLASHINFER, SOL, support
from graph_api.importers.options import ImportOptions
from graph_api.manifests.canonical import digest_of, digest_of_bytes
from graph_api.manifests.fields import Text200
from graph_api.manifests.validation import validator

_APACHE = {"declared": "Apache-2.0", "concluded": "Apache-2.0"}


class _Source(TypedDict):
    path: str
    content: str


class _Build(TypedDict):
    language: NotRequired[str]
    languages: NotRequired[list[str]]
    target_hardware: NotRequired[list[str] | None]
    entry_point: str
    binding: NotRequired[str | None]


class _Solution(TypedDict):
    name: Text200
    definition: Text200
    author: NotRequired[str | None]
    description: NotRequired[str | None]
    spec: _Build
    sources: list[_Source]


_check_solution = validator(_Solution, "RECORD_INVALID")


class Solution:
    def __init__(self, record: Record) -> None:
        self.record = record
        written = record.json.python_value()
        self._given = given = _check_solution(written)
        self.name, self.definition = given["name"], given["definition"]
        self.dialect = SOL if "languages" in given["spec"] else FLASHINFER
        sources = sorted((each["path"], digest_of_bytes(each["content"].encode())) for each in given["sources"])
        self._tree_digest = digest_of({"sources": sources, "spec": written["spec"]})  # compiler flags count too
        self._entry_source = self._source()

    def add(self, recorder: Recorder, definition: Definition, place: Place | None, options: ImportOptions) -> str:
        build = self._given["spec"]
        language = language_of(next(iter(build.get("languages", ())), build.get("language", "unknown")))
        path, _, symbol = build["entry_point"].rpartition("::")
        path = publishable(path, 500) or PurePosixPath(path).name
        spec: Spec = {
            "projectRevision": {**options.given("repository", "commit"), "treeDigest": self._tree_digest},
            "operation": {"specDigest": definition.add_operation(recorder)},
            "callable": present(language=language, path=path or None, symbol=symbol),
            "support": support(build.get("target_hardware") or [], definition.input_dtypes),
            "licensing": {},
            **present(source=self._entry_source),
        }
        upstream = self.dialect.upstream
        if place:
            spec |= {
                "projectRevision": {"repository": upstream.repository, "commit": place.commit},
                "licensing": _APACHE,
            }
        elif upstream.is_stated(options):  # but this file is not the one in that commit
            spec["projectRevision"] = {"treeDigest": self._tree_digest}
        if place and self.dialect is SOL:
            spec.pop("source", None)
            interface = "pytorch" if build.get("binding") == "torch" else None
            folder = str(PurePosixPath(place.path).parent)
            spec |= {
                "callable": present(language=language, path=folder, symbol=build["entry_point"], interface=interface),
                "buildVariants": [{"name": "source", "install": {"kind": "git", **spec["projectRevision"]}}],
                "licensing": {**_APACHE, "evidence": {"path": "LICENSE"}},
            }
        author = self._given.get("author")
        return recorder.add(
            "ImplementationRevision",
            spec,
            self.record,
            self.name,
            project=author if place else options.project or author,
            project_prefix="flashinfer-" if place and self.dialect is FLASHINFER else "",
            author=author,
            description=self._given.get("description"),
            link=upstream.url(place) if place else None,
        )

    def _source(self) -> Spec | None:
        sources, path = self._given["sources"], self._given["spec"]["entry_point"].partition("::")[0]
        if not (entry := next((each for each in sources if each["path"] == path), sources[0] if sources else None)):
            return None
        code, name = entry["content"].encode(), publishable(entry["path"]) or PurePosixPath(entry["path"]).name
        return present(contentDigest=digest_of_bytes(code), fileName=name, sizeBytes=len(code) or None)
