"""Upstream formats, from bytes to facts. Nothing here touches the database."""
