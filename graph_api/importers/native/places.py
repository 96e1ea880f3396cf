"""Whether a file is one that a benchmark's own repository publishes, and where it stands there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from graph_api.importers.files import UpstreamFile
from graph_api.importers.links import repository_url
from graph_api.importers.native.conversions import as_committed
from graph_api.importers.native.git import Git, blob_id
from graph_api.importers.options import ImportOptions
from graph_api.ledger.facts import SourceFact
from graph_api.policy.senders import OPEN_SOURCES

MAX_COMPARED_BYTES = 256 * 2**20

_DOWNLOAD = re.compile(r"(.+?)/(?:raw/|resolve/)?([0-9a-f]{40})/(.+)")


class Place(NamedTuple):
    commit: str
    path: str


@dataclass(frozen=True)
class Upstream:
    source: SourceFact
    repository: str
    commit: str  # the one whose digests are known
    files: Mapping[str, str] = field(default_factory=dict)  # paths at that commit, by `fingerprint`

    def url(self, place: Place) -> str | None:
        return repository_url({"repository": self.repository, "commit": place.commit}, place.path)

    def is_at(self, address: str) -> bool:
        return _comparable(address) == _comparable(self.repository)

    def is_stated(self, options: ImportOptions) -> bool:
        return self.is_at(options.repository) if options.repository else options.commit == self.commit

    def known_place(self, data: bytes) -> Place | None:
        path = self.files.get(fingerprint(data))
        return Place(self.commit, path) if path else None

    def downloaded(self, file: UpstreamFile) -> Place | None:
        parts = _DOWNLOAD.fullmatch((file.url or "").replace("//raw.githubusercontent.com/", "//github.com/"))
        return Place(parts[2], unquote(parts[3])) if parts and self.is_at(parts[1]) else None

    def credit(self, file: UpstreamFile, place: Place) -> None:
        file.url, file.commit, file.publisher = self.url(place), place.commit, self.source


def own_results(slug: str) -> SourceFact:
    """A source of its own, so that the benchmark's licence and credit never pass to a user's files."""
    return SourceFact(slug, name=OPEN_SOURCES[slug])


def fingerprint(data: bytes) -> str:
    return blob_id(as_committed(data).rstrip())


class Places:
    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._checkouts: dict[Path, Git] = {}
        self._found: dict[tuple[UpstreamFile, str], Place | None] = {}

    def find(self, file: UpstreamFile, upstream: Upstream) -> Place | None:
        """A published file is credited as such."""
        key = file, upstream.repository
        if key not in self._found:
            place = self._found[key] = upstream.downloaded(file) or self._on_disk(file, upstream)
            if place:
                upstream.credit(file, place)
        return self._found[key]

    def _on_disk(self, file: UpstreamFile, upstream: Upstream) -> Place | None:
        if file.size > MAX_COMPARED_BYTES:
            return None
        if upstream.files and (place := upstream.known_place(file.content(MAX_COMPARED_BYTES))):
            return place
        match file.surroundings.texts(f"place in {upstream.repository}", lambda: self._in_git(file, upstream)):
            case [commit, name] if re.fullmatch("[0-9a-f]{40}", commit):
                return Place(commit, name)
            case [_, *_]:
                return None
        stated = self._options.commit
        return Place(stated, file.name) if stated and upstream.is_stated(self._options) else None

    def _in_git(self, file: UpstreamFile, upstream: Upstream) -> Sequence[str]:
        """Its place, or "edited", or nothing if it is in no checkout of the upstream."""
        path = file.path.parent.resolve() / file.path.name if file.path else Path()
        root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
        git = self._checkouts.setdefault(root, Git(root)) if root else None
        if not (root and git and upstream.is_at(git.remote) and git.pushed_commit):
            return []
        name, data = path.relative_to(root).as_posix(), file.content(MAX_COMPARED_BYTES)
        blobs = blob_id(data), blob_id(as_committed(data))
        # The known commit first, so that a file which has not changed since keeps its digests. A file that is in
        # neither was edited or added here, whatever the options say.
        commits = (upstream.commit, git.pushed_commit)
        return next(([commit, name] for commit in commits if git.holds(commit, name, blobs)), ["edited"])


def _comparable(address: str) -> str:
    address = (
        re.sub(r"^(?:\w+://)?(?:[^@/]*@)?", "", address.lower()).replace(":", "/").replace("hf.co/", "huggingface.co/")
    )
    return address.rstrip("/").removesuffix(".git")
