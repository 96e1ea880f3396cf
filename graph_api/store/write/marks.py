"""Sets the marks that depend on other runs: repeated measurements and implausible leads."""

from collections.abc import Sequence

from graph_api.policy.findings import Lead, lead_after
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.marks import Sighting, lead_marks, lead_of, repeat_marks
from graph_api.store.summary import GROUP_MEMBERS
from graph_api.store.write.change import Change
from graph_api.store.write.draft import Draft, Node


async def mark_repeats(draft: Draft, sightings: Sequence[Sighting]) -> None:
    if not sightings:
        return
    fingerprints = list({each.fingerprint for each in sightings})
    stored = await draft.transaction.rows(statement("findings/first_sightings"), fingerprints=fingerprints)
    # Some of these runs may have been sent already, still unmarked.
    own = {each.at for each in sightings}
    marks = repeat_marks(sightings, {fingerprint: at for fingerprint, at in stored if at not in own})
    await draft.find(graph.RUN, marks)
    for digest, properties in marks.items():
        draft.set(draft.held(graph.RUN, digest), properties)


async def mark_leads(change: Change, groups: Sequence[Node]) -> None:
    """Arrivals carry a lead forward. It is made afresh only where one of the two best values may have left."""
    draft, unsettled = change.draft, []
    for group in groups:
        difference, best = change.groups[group.key], group["bestScores"] or []
        to_beat = best[1] if len(best) > 1 else float("inf")
        if difference.best_moved is not None and difference.best_moved <= to_beat:
            unsettled.append(group.key)
            continue
        arrivals = (each for each in difference.added.values() if each.run >= change.start)
        if moves := [(each.run, each.score, 1) for each in arrivals if each.score < to_beat]:
            draft.set(group, lead_marks(lead_after(Lead(best, group["leadToggles"] or ()), moves), group["at"]))
    if unsettled:
        await draft.flush()
        for key, runs in await draft.transaction.rows(GROUP_MEMBERS, groups=unsettled, at=change.size):
            group = draft.held(graph.GROUP, key)
            draft.set(group, lead_marks(lead_of(runs), group["at"]))
