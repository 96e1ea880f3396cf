"""The graph-api command."""
