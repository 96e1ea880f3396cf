"""The forms that a lineage is written in, by the name that `bundle --format` takes."""

from collections.abc import Callable

from graph_api.services.exports.diagrams import dot, mermaid
from graph_api.services.exports.prov import prov_json, turtle
from graph_api.store.read.lineage import Lineage

# Each takes the lineage, and the log size that it was read at.
LINEAGE_FORMATS: dict[str, Callable[[Lineage, int], str]] = {
    "prov-json": prov_json,
    "turtle": turtle,
    "mermaid": mermaid,
    "dot": dot,
}
