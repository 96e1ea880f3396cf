"""Plans an operation once and runs it a level at a time. Knows nothing of the types."""
