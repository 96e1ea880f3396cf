"""The only code that speaks Bolt: the write path, reads and the built-in Neo4j."""
