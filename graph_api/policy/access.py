"""Who may read a snapshot's bytes. Its name, size and digest, and the manifests made from it, are always public."""

from collections.abc import Mapping
from typing import Any

from graph_api.policy.roles import Caller, Role, acts_as

ACCESS_PROPERTIES = ("sender", "public", "erased")  # of a snapshot, as `may_read` needs it

_PUBLIC_IMPORTERS = ("kernelindex-", "synthetic-")


def is_public_by_nature(importer: str, publisher: str | None) -> bool:
    """Published data, and KernelIndex's formats, which are written to be published."""
    return publisher is not None or importer.startswith(_PUBLIC_IMPORTERS)


def may_read(caller: Caller | None, snapshot: Mapping[str, Any]) -> bool:
    """Every way to a snapshot's bytes asks this: excerpts, source code and downloads."""
    if snapshot["erased"]:
        return False
    is_sender = caller is not None and caller.actor == snapshot["sender"]
    return snapshot["public"] or is_sender or acts_as(caller, Role.MAINTAINER)
