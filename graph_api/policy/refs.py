"""What a ref spells out: a digest or its start, or a KernelIndex run id, alone or in a permalink."""

import re
from typing import NamedTuple

KERNELINDEX_RUNS = "https://kernelindex.com/runs/"
MOST_RUNS_NAMED = 10_001  # by one external id, URL or snapshot

# A permalink ends in a run id (KernelIndex's) or a digest (ours).
_REF = re.compile(
    r"(?:(?:https?://)?[^\s?]*/runs/)?"
    r"(?:(?:sha256(?::|%3a))?(?P<hex>[0-9a-f]{8,64})(?:…|\.\.\.)?|(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))"
    r"/?(?:[?#]\S*)?"
)


class Ref(NamedTuple):
    digest_start: str | None = None
    run_id: str | None = None


def read_ref(text: str) -> Ref:
    found = _REF.fullmatch(text.strip().lower()) if len(text) < 2000 else None
    return Ref(found["hex"] and f"sha256:{found['hex']}", found["id"]) if found else Ref()


def actor_id(ref: str) -> str:
    """An actor goes by its `signer`, or by its node's id."""
    return ref.strip().removeprefix("Actor:")
