"""Manifest models, canonical form and digests. No I/O."""
