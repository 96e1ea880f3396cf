"""A read-only copy of another server, checked against its signed log."""
