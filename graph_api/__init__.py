"""GPU kernel benchmark provenance in Neo4j, served through GraphQL."""
