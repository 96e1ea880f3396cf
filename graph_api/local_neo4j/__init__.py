"""The built-in Neo4j: one server for each data folder, running for as long as any process holds it.

A holder (`holding`) keeps a shared lock on one file. A detached supervisor (`supervisor`) runs Java, starts it again
if it dies, and stops it once that lock is free. The operating system drops a dead process's locks, so no count or
process id can go stale.
"""
