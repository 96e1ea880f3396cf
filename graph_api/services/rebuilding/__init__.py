"""Makes the graph from the log, the snapshots' bytes and the private rows."""
