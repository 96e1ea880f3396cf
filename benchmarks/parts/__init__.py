"""Each part has `measure`, which returns its figures, and `report`, which turns them into Markdown."""
