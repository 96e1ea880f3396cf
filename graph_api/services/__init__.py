"""Whole jobs on a store: import, audit, backup, export, trace, and what people contribute."""
