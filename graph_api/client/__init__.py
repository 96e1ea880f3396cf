"""Speaks to a server, and believes nothing that it can check. It needs no database."""
