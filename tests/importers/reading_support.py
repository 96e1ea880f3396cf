"""Reads files as the import command does, and sorts the outcomes for a test to look at."""

import json
from collections import Counter
from importlib.resources import files
from pathlib import Path

from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Refused, Skipped
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.importers.rereading import companions_of, read_again
from graph_api.ledger.facts import ManifestFact, SnapshotFact, SourceFact
from graph_api.ledger.leaves import body_of, leaf_of, read_leaf
from graph_api.policy.names import implementation_name

RUN_PAGES = Path(str(files("graph_api.importers") / "run_pages"))


class Outcomes(list):
    def of(self, kind):
        return [outcome for outcome in self if isinstance(outcome, kind)]

    def manifests(self, kind=None):
        return [fact for fact in self.of(ManifestFact) if kind in (None, fact.manifest.kind)]

    @property
    def runs(self):
        return self.manifests("BenchmarkRun")

    @property
    def refused(self):
        return self.of(Refused)

    @property
    def skipped(self):
        return Counter(skipped.reason for skipped in self.of(Skipped))

    @property
    def statuses(self):
        return [run.manifest.spec["status"] for run in self.runs]

    @property
    def logged(self):
        """All that would reach the public log."""
        return b"".join(map(body_of, self.of(ManifestFact | SnapshotFact | SourceFact))).decode()

    def digests(self, kind="BenchmarkRun"):
        return [fact.manifest.digest for fact in self.manifests(kind)]

    def specs(self, kind="BenchmarkRun"):
        return [fact.manifest.spec for fact in self.manifests(kind)]

    def titles(self, kind="BenchmarkRun"):
        return [fact.manifest.metadata["title"] for fact in self.manifests(kind)]

    @property
    def names(self):
        return [
            implementation_name(json.loads(fact.manifest.text)) for fact in self.manifests("ImplementationRevision")
        ]

    def source_of(self, run):
        return next(source for source in self.of(SourceFact) if source.slug == run.origin.source)

    def stored(self, digest):
        with next(file for file in self.of(UpstreamFile) if file.digest == digest).raw() as stream:
            return stream.read()

    def excerpt(self, fact):
        return self.stored(fact.origin.snapshot)[slice(*fact.origin.span)]

    def again(self, run):
        """Reads a run again from what a store would have: its logged origin, and bytes with no name or path."""
        origin = read_leaf(leaf_of(run.KIND, body_of(run), "")).fact.origin
        snapshots = {
            snapshot.digest: (snapshot, UpstreamFile.from_bytes(self.stored(snapshot.digest), "stored"))
            for snapshot in self.of(SnapshotFact)
            if snapshot.digest in (origin.snapshot, *companions_of(origin))
        }
        return read_again(origin, snapshots)


def read(*inputs, name="given", **options):
    given = [UpstreamFile.from_bytes(item, name) if isinstance(item, bytes) else item for item in inputs]
    return Outcomes(read_all(given, ImportOptions(**options)))


def excerpt(data, fact):
    return data[slice(*fact.origin.span)]
