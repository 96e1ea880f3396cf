"""One module for each kind of derived data: how a write changes it, and how it is read at a position."""
