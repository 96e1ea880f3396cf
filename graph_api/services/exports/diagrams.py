"""A lineage as a Mermaid or Graphviz diagram. Nothing that a user wrote can act as markup in either."""

import re

from graph_api.store.read.lineage import Lineage, NodeRef
from graph_api.store.read.shapes import Record

_MOST_CHARACTERS = 80
_SHORT_DIGEST = len("sha256:") + 12


def name_of(ref: NodeRef, record: Record) -> str:
    return str(record.get("title") or record.get("name") or record.get("kind") or ref[1])


def mermaid(lineage: Lineage, size: int) -> str:
    lines = ["flowchart LR"]
    ids = _ids(lineage)
    for ref, record in lineage.nodes.items():
        text = re.sub(r"[^\w .,/…-]|_", lambda found: f"#{ord(found[0])};", _caption(ref, record))
        lines.append(f'  {ids[ref]}["{ref[0]}<br>{text}"]')
    lines += [f"  {ids[start]} -->|{kind}| {ids[end]}" for start, kind, end in lineage.edges]
    return "\n".join(lines) + "\n"


def dot(lineage: Lineage, size: int) -> str:
    lines = ["digraph lineage {", "  rankdir=LR;", "  node [shape=box];"]
    ids = _ids(lineage)
    for ref, record in lineage.nodes.items():
        text = _caption(ref, record).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  {ids[ref]} [label="{ref[0]}\\n{text}"];')
    lines += [f'  {ids[start]} -> {ids[end]} [label="{kind}"];' for start, kind, end in lineage.edges]
    return "\n".join([*lines, "}\n"])


def _ids(lineage: Lineage) -> dict[NodeRef, str]:
    return {ref: f"n{number}" for number, ref in enumerate(lineage.nodes)}


def _caption(ref: NodeRef, record: Record) -> str:
    name = name_of(ref, record)
    most = _SHORT_DIGEST + 1 if name.startswith("sha256:") else _MOST_CHARACTERS
    name = name if len(name) <= most else name[: most - 1] + "…"
    return "".join(character if character.isprintable() else " " for character in name)
