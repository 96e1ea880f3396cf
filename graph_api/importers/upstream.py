"""Compares a run with what the file at its link gives today."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.formats import SET_IMPORTERS
from graph_api.importers.importer import EVERY_RECORD
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Refused
from graph_api.importers.reading import read_all
from graph_api.ledger.facts import ManifestFact


class Difference(NamedTuple):
    field: str  # of the manifest's spec
    held: Any
    upstream: Any


class Verdict(NamedTuple):
    status: Literal["same", "changed", "gone", "unreachable", "unknown"]
    detail: str
    fields: Sequence[Difference] = ()


class Link(NamedTuple):
    url: str
    is_snapshot: bool  # it is of the very file that was read, and not a page that this file names


def link_of(record_url: str | None, snapshot_url: str | None) -> Link | None:
    if snapshot_url and not (record_url or "").startswith(snapshot_url):
        return Link(snapshot_url, True)
    if not record_url or "/tree/" in record_url:
        return None
    return Link(record_url.partition("#")[0].removesuffix("?plain=1"), bool(snapshot_url))


def options_of(held: ManifestFact) -> ImportOptions:
    return ImportOptions(**(held.origin.reading or {}).get("options", {}))


def compare(
    held: ManifestFact, link: Link, fetched: Sequence[UpstreamFile], companions: Sequence[UpstreamFile]
) -> Verdict:
    if fetched[0].digest == held.origin.snapshot:
        return Verdict("same", "the file there has the snapshot's bytes")
    nearest: list[Difference] | None = None
    refusal, runs = None, 0
    for outcome in chain(read_all(fetched, options_of(held)), _with_companions(held, fetched[0], companions)):
        if isinstance(outcome, Refused):
            refusal = refusal or outcome
        elif isinstance(outcome, ManifestFact) and outcome.manifest.kind == "BenchmarkRun":
            runs += 1
            if outcome.manifest.digest == held.manifest.digest:
                return Verdict("same", f"the record at {outcome.origin.locator} there gives this run")
            if _is_counterpart(held, outcome):
                fields = list(_differences("", held.manifest.spec, outcome.manifest.spec))
                nearest = min(nearest or fields, fields, key=len)
    if nearest:
        return Verdict("changed", "the record there gives another run", nearest)
    if not link.is_snapshot:
        return Verdict("unknown", "the link leads to a page about the run, and not to its record")
    if refusal and not runs:
        return Verdict("gone", f"the file there gives no run. {refusal.message}")
    return Verdict("gone", "the file there has no such record")


def _with_companions(held: ManifestFact, file: UpstreamFile, companions: Sequence[UpstreamFile]) -> Iterator[object]:
    """For a format of several files. A line may have moved, so all are read; a JSON pointer stays."""
    origin = held.origin
    for importer in SET_IMPORTERS:
        if importer.name == (origin.reading or {}).get("format"):
            anywhere = replace(origin, locator=EVERY_RECORD) if origin.locator.isdigit() else origin
            with suppress(ExpectedError):
                yield from importer.again(file, anywhere, companions, options_of(held))


def _is_counterpart(held: ManifestFact, found: ManifestFact) -> bool:
    def agree(*parts: str) -> bool:
        return all(held.manifest.spec[f"{part}Digest"] == found.manifest.spec[f"{part}Digest"] for part in parts)

    in_place = held.origin.locator == found.origin.locator
    if held.origin.external_id:
        return held.origin.external_id == found.origin.external_id and (in_place or agree("workload"))
    return agree("implementation", "workload") and (in_place or agree("protocol", "environment"))


def _differences(field: str, held: Any, upstream: Any) -> Iterator[Difference]:
    if type(held) is type(upstream) is list and len(held) == len(upstream):
        held, upstream = dict(enumerate(held)), dict(enumerate(upstream))
    if type(held) is type(upstream) is dict:
        for key in held | upstream:
            yield from _differences(f"{field}.{key}".removeprefix("."), held.get(key), upstream.get(key))
    elif held != upstream:
        yield Difference(field, held, upstream)
