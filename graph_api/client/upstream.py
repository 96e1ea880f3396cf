"""Fetches the links of a trace from this machine. The server has no part in it, and the token stays here."""

import asyncio
from collections.abc import Callable
from typing import Any

from graph_api.client.tracing import Evidence
from graph_api.errors import ExpectedError
from graph_api.importers.fetching import GoneError, Limits, fetch
from graph_api.importers.files import UpstreamFile
from graph_api.importers.rereading import companions_of
from graph_api.importers.upstream import Link, Verdict, compare, link_of, options_of
from graph_api.ledger.facts import ManifestFact

_LIMITS = Limits(attempts=2, total_seconds=600, longest_wait_seconds=10)


class Upstream:
    """Fetches each link once."""

    def __init__(self, evidence: Evidence, announce: Callable[[str], None]) -> None:
        self._evidence = evidence
        self._announce = announce
        self._fetched: dict[str, list[UpstreamFile] | Verdict] = {}

    async def finding(self, run: dict[str, Any], origin: dict[str, Any]) -> dict[str, Any]:
        if link := link_of(origin["url"], origin["snapshot"]["url"]):
            held = await self._evidence.shown_fact(run, origin)
            verdict = await self._verdict(held, link)
        else:
            verdict = Verdict("unknown", "it has no link to a file")
        return {"url": link and link.url, **verdict._asdict(), "fields": [each._asdict() for each in verdict.fields]}

    async def _verdict(self, held: ManifestFact, link: Link) -> Verdict:
        if link.url not in self._fetched:
            self._announce(link.url)
            try:
                self._fetched[link.url] = await asyncio.to_thread(fetch, link.url, options_of(held), _LIMITS)
            except ExpectedError as error:
                gone = isinstance(error, GoneError)
                self._fetched[link.url] = Verdict("gone" if gone else "unreachable", error.message)
        fetched = self._fetched[link.url]
        if isinstance(fetched, Verdict):
            return fetched
        digests = [] if fetched[0].digest == held.origin.snapshot else companions_of(held.origin)
        try:
            files = await self._evidence.files(*digests)
        except ExpectedError as error:
            return Verdict("unreachable", f"the file there differs, and cannot be compared. {error.message}")
        return compare(held, link, fetched, [files[digest][1] for digest in digests])
