"""The peer: Neo4j's own GraphQL library, given its best case."""
