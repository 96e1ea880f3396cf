"""JSON and YAML, read strictly and with the place of every value."""
