"""Reads files as the import command does, and sorts the outcomes for a test to look at."""

from importlib.resources import files
from pathlib import Path

from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Refused
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.ledger.facts import ManifestFact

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


def read(*inputs, name="given"):
    given = [UpstreamFile.from_bytes(item, name) if isinstance(item, bytes) else item for item in inputs]
    return Outcomes(read_all(given, ImportOptions()))


def excerpt(data, fact):
    return data[slice(*fact.origin.span)]
