"""The one write path: facts in; graph, derived data and log out, in one transaction."""
