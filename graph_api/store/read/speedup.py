"""One set of runs against another, paired inside groups."""

import asyncio
from math import exp, fsum, log
from sys import float_info
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.policy.ranking import ratio
from graph_api.store.db.statements import statement
from graph_api.store.model.summary import score_of
from graph_api.store.read.history import kernel_of
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import RunFilter, is_ranked
from graph_api.store.read.shapes import Record
from graph_api.store.read.view import View
from graph_api.store.views.rankings import in_ranking_order, ranks_of
from graph_api.store.views.run_lists import every_run

MOST_RUNS = 200_000  # that match one side

_LATEST_OF_KERNEL = statement("questions/latest_of_kernel", kernel=kernel_of("made"))

_Key = tuple[str, str | None]  # a group, and a kernel if pairs are made for each


class _Runs(NamedTuple):
    unit: str
    values: dict[int, float]  # by log position


class Pair(NamedTuple):
    ratio: float
    candidate: int  # log positions
    baseline: int


class Speedup(NamedTuple):
    pairs: list[Pair]  # lowest ratio first
    wins: int
    losses: int
    candidate_only: int
    baseline_only: int
    unpaired_kernels: int

    @property
    def geometric_mean(self) -> float | None:
        return exp(min(fsum(log(pair.ratio) for pair in self.pairs) / len(self.pairs), 709)) if self.pairs else None


async def speedup(view: View, candidate: RunFilter, baseline: RunFilter, *, same_kernel: bool) -> Speedup:
    ours, theirs = await asyncio.gather(
        _side(view, candidate, "candidate", same_kernel), _side(view, baseline, "baseline", same_kernel)
    )
    paired = [key for key in ours if key in theirs]
    best = await _best(view, ours, paired) + await _best(view, theirs, paired)
    ranks = [rank or 0 for rank in await ranks_of(view, best)]
    ahead = [other - own for own, other in zip(ranks, ranks[len(paired) :], strict=False)]
    our_groups, their_groups = ({group for group, _ in side} for side in (ours, theirs))
    return Speedup(
        sorted(map(_pair, best, best[len(paired) :], strict=False)),
        wins=sum(places > 0 for places in ahead),
        losses=sum(places < 0 for places in ahead),
        candidate_only=len(our_groups - their_groups),
        baseline_only=len(their_groups - our_groups),
        unpaired_kernels=sum(group in our_groups and group in their_groups for group, _ in ours.keys() ^ theirs),
    )


async def _side(view: View, wanted: RunFilter, name: str, same_kernel: bool) -> dict[_Key, _Runs]:
    chosen = _LATEST_OF_KERNEL if same_kernel else statement("questions/each_group")
    match = statement(
        "questions/side", runs=every_run(None, frozenset(wanted.values)), ranked=is_ranked(), chosen=chosen
    )
    found = (await totals(view, None, [None], match, wanted.parameters() | {"most": MOST_RUNS + 1}, "side"))[None]
    if found is None:
        message = f"Expected `{name}` to match at most {MOST_RUNS:,} runs, found more. Narrow it."
        raise ExpectedError("LIMIT_EXCEEDED", message, [name])
    return {
        (group, kernel): _Runs(unit, dict(zip(positions, values, strict=True)))
        for group, kernel, unit, positions, values in found
    }


async def _best(view: View, side: dict[_Key, _Runs], keys: list[_Key]) -> list[Record]:
    """Each as `ranks_of` takes it."""
    ranked = await in_ranking_order(view, {key[0]: side[key].values for key in keys if len(side[key].values) > 1})
    chosen = {key: next(iter(ranked.get(key[0]) or side[key].values)) for key in keys}
    return [
        {"group": key[0], "at": at, "value": side[key].values[at], "unit": side[key].unit} for key, at in chosen.items()
    ]


def _pair(candidate: Record, baseline: Record) -> Pair:
    found = ratio(*(score_of(run["value"], run["unit"]) for run in (candidate, baseline)))
    return Pair(min(max(found, float_info.min), float_info.max), candidate["at"], baseline["at"])
