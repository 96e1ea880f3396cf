"""Every view, in the order in which a write updates them. Each may build on those before it."""

from graph_api.store.model import graph
from graph_api.store.views import (
    categories,
    comparison_keys,
    findings,
    leaders,
    rankings,
    run_counts,
    run_lists,
    search,
    standings,
    states,
)

VIEWS = [
    module.VIEW
    for module in (
        standings,
        states,
        comparison_keys,
        run_lists,
        categories,
        run_counts,
        search,
        rankings,
        leaders,
        findings,
    )
]

DERIVED_KINDS = [kind for view in VIEWS for kind in view.kinds]
NODE_KINDS = [*(kind for kind in graph.KINDS.values() if kind is not graph.ORIGIN), *DERIVED_KINDS]
