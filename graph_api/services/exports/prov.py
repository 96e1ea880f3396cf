"""A lineage in W3C PROV: one set of elements and relations, written as PROV-JSON or as PROV-O in Turtle."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from graph_api.policy.standing import STANDINGS
from graph_api.policy.states import RETRACTED, state_before
from graph_api.services.exports.diagrams import name_of
from graph_api.store.read.lineage import Lineage, NodeRef

NAMESPACE = "urn:kernel-provenance-graph:"

_RESULT = "Result"  # what a run generated; it has the run's key
_CLASSES = {"Run": "activity", "Correction": "activity", "Source": "agent", "Project": "agent", "Actor": "agent"}
_ORIGINS = ("Snapshot", "Actor")
_ATTRIBUTES = ("observedAt", "url", "reason")
_RELATIONS = {
    **dict.fromkeys(("OF", "ON", "UNDER", "IN", "CORRECTS"), "used"),
    **dict.fromkeys(("PART_OF", "PUBLISHED_BY", "REPORTED_BY", "SENT_BY", "BY"), "wasAttributedTo"),
    "READ_FROM": "hadPrimarySource",
    "SUPERSEDES": "wasRevisionOf",
}


class _Form(NamedTuple):
    """How PROV-JSON writes a relation."""

    section: str
    subject: str
    object: str
    type: str | None = None


_FORMS = {
    "used": _Form("used", "activity", "entity"),
    "wasGeneratedBy": _Form("wasGeneratedBy", "entity", "activity"),
    "wasInvalidatedBy": _Form("wasInvalidatedBy", "entity", "activity"),
    "wasAttributedTo": _Form("wasAttributedTo", "entity", "agent"),
    "wasAssociatedWith": _Form("wasAssociatedWith", "activity", "agent"),
    "wasInfluencedBy": _Form("wasInfluencedBy", "influencee", "influencer"),
    "hadPrimarySource": _Form("wasDerivedFrom", "generatedEntity", "usedEntity", "PrimarySource"),
    "wasRevisionOf": _Form("wasDerivedFrom", "generatedEntity", "usedEntity", "Revision"),
}


def prov_json(lineage: Lineage, size: int) -> str:
    document: dict[str, dict[str, Any]] = defaultdict(dict, prefix={"kpg": NAMESPACE})
    for ref, label, attributes in _elements(lineage, size):
        document[_CLASSES.get(ref[0], "entity")][f"kpg:{_local(ref)}"] = {
            "prov:type": _qualified(f"kpg:{ref[0]}"),
            "prov:label": label,
            **{f"kpg:{name}": value for name, value in attributes.items()},
        }
    for number, (start, relation, end) in enumerate(_relations(lineage, size)):
        form = _FORMS[relation]
        ends = {f"prov:{form.subject}": f"kpg:{_local(start)}", f"prov:{form.object}": f"kpg:{_local(end)}"}
        typed = {"prov:type": _qualified(f"prov:{form.type}")} if form.type else {}
        document[form.section][f"_:r{number}"] = {**ends, **typed}
    return json.dumps(document, indent=2) + "\n"


def turtle(lineage: Lineage, size: int) -> str:
    lines = [
        "@prefix prov: <http://www.w3.org/ns/prov#> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
        f"@prefix kpg: <{NAMESPACE}> .",
        "",
    ]
    for ref, label, attributes in _elements(lineage, size):
        said = [f"a prov:{_CLASSES.get(ref[0], 'entity').title()}, kpg:{ref[0]}", f"rdfs:label {_literal(label)}"]
        said += [f"kpg:{name} {_literal(value)}" for name, value in attributes.items()]
        lines.append(f"{_iri(ref)} " + " ;\n  ".join(said) + " .")
    lines += [f"{_iri(start)} prov:{relation} {_iri(end)} ." for start, relation, end in _relations(lineage, size)]
    return "\n".join(lines) + "\n"


def _elements(lineage: Lineage, size: int) -> Iterator[tuple[NodeRef, str, dict[str, Any]]]:
    for ref, record in lineage.nodes.items():
        attributes = {name: record[name] for name in _ATTRIBUTES if record.get(name) is not None}
        if ref[0] == "Attestation":
            attributes["standing"] = STANDINGS[state_before(record["standings"], size)]
        yield ref, name_of(ref, record), attributes
        if ref[0] == "Run":
            measured = {name: record[name] for name in ("value", "unit") if record[name] is not None}
            yield _entity(ref), f"Result of {name_of(ref, record)}", measured


def _relations(lineage: Lineage, size: int) -> Iterator[tuple[NodeRef, str, NodeRef]]:
    yield from ((_entity(ref), "wasGeneratedBy", ref) for ref in lineage.nodes if ref[0] == "Run")
    retracted: dict[NodeRef, NodeRef] = {}
    for start, kind, end in lineage.edges:
        relation = _RELATIONS.get(kind, "wasInfluencedBy")
        if kind == "BY" and start[0] == "Correction":
            relation = "wasAssociatedWith"
        elif kind == "CORRECTS" and end[0] == "Actor":
            relation = "wasInfluencedBy"
        yield start if relation == "used" else _entity(start), relation, _entity(end)
        if kind == "CORRECTS" and lineage.nodes[start]["kind"] == "retraction":
            retracted.setdefault(end, start)
        elif kind == "CORRECTS" and lineage.nodes[start]["kind"] == "reinstatement":
            del retracted[end]
    run = next(iter(lineage.nodes))
    # A snapshot's or a sender's retraction reaches the run only if no origin is left standing.
    if all(label in _ORIGINS for label, _ in retracted):
        still_read = not state_before(lineage.nodes[run]["states"], size) & RETRACTED
    else:
        files = [(ref, ("Actor", record["sender"])) for ref, record in lineage.nodes.items() if ref[0] == "Snapshot"]
        still_read = any(retracted.keys().isdisjoint(refs) for refs in files)
    for target, retraction in retracted.items():
        if target[0] != "Actor":  # only an entity can be invalidated
            yield _entity(target), "wasInvalidatedBy", retraction
        if target != run and not (target[0] in _ORIGINS and still_read):
            yield _entity(run), "wasInvalidatedBy", retraction


def _entity(ref: NodeRef) -> NodeRef:
    return (_RESULT, ref[1]) if ref[0] == "Run" else ref


def _local(ref: NodeRef) -> str:
    return f"{ref[0]}/{quote(ref[1].removeprefix('sha256:'), safe='')}"


def _iri(ref: NodeRef) -> str:
    return f"<{NAMESPACE}{_local(ref)}>"


def _qualified(name: str) -> dict[str, str]:
    return {"$": name, "type": "xsd:QName"}


def _literal(value: str | float) -> str:
    """Turtle reads a JSON string as JSON does, so long as no character is written as a surrogate pair."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else f"{value:.16e}"
