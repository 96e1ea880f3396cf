// Binds as `named` each operation with this start of a digest, or this name. Either may be null.
CALL (*) {
  MATCH (named:Operation) USING INDEX named:Operation(digest)
  WHERE named.digest STARTS WITH $operation.prefix AND named.at < at
  RETURN named
  UNION
  MATCH (named:Operation) USING TEXT INDEX named:Operation(names)
  WHERE named.names CONTAINS $operation.name AND $operation.name IN {{called}} AND named.heldAt < at
  RETURN named
  UNION
  {{reworded}}
  WHERE $operation.name IN {{called}} AND named.heldAt < at
  RETURN named
}
