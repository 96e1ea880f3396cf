"""Reads at one log position."""
