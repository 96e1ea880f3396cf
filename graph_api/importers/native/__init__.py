"""The files that benchmark tools write, and what their importers share."""
