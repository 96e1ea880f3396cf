"""What `check` prints: Markdown for a pull request, or JSON."""

import re
from collections.abc import Iterator
from math import inf
from typing import Any

from graph_api.cli.terminal import one_line
from graph_api.client.checking import Check, NewResults, Result
from graph_api.policy.names import unit_as_written
from graph_api.policy.regression import REGRESSIONS

_MOST_ROWS = 100  # a comment on a pull request holds 65,536 characters
_MOST_CHARACTERS = 100  # of a name in a row
_TIMES = (("s", 1e9), ("ms", 1e6), ("µs", 1e3))


def regressions(check: Check) -> int:
    return sum(pair.judgement.verdict in REGRESSIONS for pair in check.pairs)


def markdown(check: Check, new: NewResults, commit: str, threshold: float, url: str) -> Iterator[str]:
    if check.pairs:
        yield (
            f"**{regressions(check):,} of {len(check.pairs):,} results regressed** against {commit[:12]}, "
            f"with a threshold of {threshold:g}%."
        )
        yield "\n| Verdict | Kernel | Workload | Baseline | New | Worse by |\n|---|---|---|--:|--:|--:|"
    else:
        yield f"**No result could be paired** with a run of {commit[:12]}."
    for result, baseline, (verdict, worse) in check.pairs[:_MOST_ROWS]:
        names = [_code(text[:_MOST_CHARACTERS]).replace("|", "\\|") for text in (result.name, _workload(result, new))]
        cells = [
            f"**{verdict}**" if verdict in REGRESSIONS else verdict,
            *names,
            f"[{_value(baseline)}]({url}/runs/{baseline.run.digest})",
            _value(result),
            "" if worse is None else f"{worse:+.1f}%",
        ]
        yield f"| {' | '.join(cells)} |"
    if len(check.pairs) > _MOST_ROWS:
        yield f"\n{len(check.pairs) - _MOST_ROWS:,} more are no worse than these. `--json` lists all."
    if check.unpaired:
        yield f"\nWithout a baseline: {check.unpaired:,}. Against the nearest held run:\n"
        yield from (f"- {_code(reason)}" for reason in check.reasons)


def document(check: Check, new: NewResults, commit: str, threshold: float, url: str) -> dict[str, Any]:
    def side(result: Result) -> dict[str, Any]:
        measured = {name: getattr(result.measured, name, None) for name in ("value", "unit")}
        return {"digest": result.run.digest, "status": result.run.spec["status"], **measured}

    pairs = [
        {
            "verdict": verdict.name,
            "percentWorse": None if worse == inf else worse,
            "kernel": result.name,
            "workload": _workload(result, new),
            "new": side(result),
            "baseline": side(baseline) | {"url": f"{url}/runs/{baseline.run.digest}"},
        }
        for result, baseline, (verdict, worse) in check.pairs
    ]
    return {
        "against": commit,
        "threshold": threshold,
        "regressions": regressions(check),
        "pairs": pairs,
        "unpaired": check.unpaired,
        "reasons": check.reasons,
    }


def _workload(result: Result, new: NewResults) -> str:
    workload = new.manifests.get(digest := result.run.spec["workloadDigest"])
    return str(workload.metadata.get("title") or workload.metadata["name"] if workload else digest)


def _value(result: Result) -> str:
    measured = result.measured
    if measured is None:
        return str(result.run.spec["status"]).replace("_", " ")
    scales = [each for each in _TIMES if measured.unit == "ns" and measured.value >= each[1]]
    unit, scale = scales[0] if scales else (unit_as_written(measured.unit), 1)
    return f"{measured.value / scale:.5g} {unit}"


def _code(text: str) -> str:
    """In a code span, a name is no link, mention or markup."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * (len(fence) > 1)
    return f"{fence}{pad}{one_line(text)}{pad}{fence}"
