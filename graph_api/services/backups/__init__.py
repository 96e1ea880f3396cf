"""A logical copy of a store, and the way back from it."""
