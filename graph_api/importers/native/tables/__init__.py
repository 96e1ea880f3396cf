"""Tables that no tool has given a meaning, and what the readers of all tables share."""
