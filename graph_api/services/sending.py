"""Marks what an importer has read with who brought it. Whatever comes by a token passes through here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Outcome, Refused
from graph_api.ledger.facts import CorrectionFact, ManifestFact, SnapshotFact, SourceFact
from graph_api.policy.access import is_public_by_nature
from graph_api.policy.roles import Caller, Role, acts_as
from graph_api.policy.senders import OPEN_SOURCES


def sent_by(
    caller: Caller | None, outcomes: Iterable[Outcome | UpstreamFile], *, public: bool
) -> Iterator[Outcome | UpstreamFile]:
    """No caller stands for the operator. `public` opens the files' bytes to anyone."""
    names: dict[str, str] = {}
    for outcome in outcomes:
        if isinstance(outcome, SnapshotFact):
            names[outcome.digest] = outcome.name
            opened = public and not is_public_by_nature(outcome.importer, outcome.publisher)
            sender, sources = (caller.actor, caller.sources) if caller else (None, ())
            # Release 0.1 said who sent a file by its name, which the operator's copy must not take over.
            name = f"copy of a file {outcome.name}" if outcome.brought_by and not caller else outcome.name
            yield replace(outcome, name=name, sender=sender, sources=sources, public=opened)
        elif caller is None:
            yield outcome
        elif isinstance(outcome, ManifestFact):
            yield replace(outcome, origin=replace(outcome.origin, sender=caller.actor))
        elif isinstance(outcome, SourceFact):
            if outcome.slug in caller.sources:
                yield replace(outcome, sender=caller.actor)
            elif outcome.slug in OPEN_SOURCES:
                yield SourceFact(outcome.slug, name=OPEN_SOURCES[outcome.slug])
        elif isinstance(outcome, CorrectionFact):
            yield _correction(caller, outcome, names)
        else:
            yield outcome


def _correction(caller: Caller, fact: CorrectionFact, names: dict[str, str]) -> Outcome:
    assert fact.origin is not None, "it was read from a file"
    if acts_as(caller, Role.MAINTAINER):
        return replace(fact, author=caller.actor, origin=replace(fact.origin, sender=caller.actor))
    message = f"The file holds a {fact.kind} of {fact.target}, which takes a maintainer's token."
    return Refused(names[fact.origin.snapshot], fact.origin.locator, "CORRECTION_NOT_PUBLISHABLE", message)
