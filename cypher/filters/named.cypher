// Binds each run that `word` may name.
// plan: scans the GPUs, of which there are few
CALL (word) {
  MATCH (named:Operation) USING TEXT INDEX named:Operation(names) WHERE named.names CONTAINS word
  MATCH (named)<-[:INSTANCE_OF]-(part) RETURN part
  UNION ALL
  MATCH (part:Implementation) USING TEXT INDEX part:Implementation(names) WHERE part.names CONTAINS word RETURN part
  UNION ALL
  MATCH (named:Project) USING TEXT INDEX named:Project(names) WHERE named.names CONTAINS word
  MATCH (named)<-[:PART_OF]-(part) RETURN part
  UNION ALL
  {{reworded}}
  UNWIND [named] + [(named)<-[:INSTANCE_OF|PART_OF]-(below) | below] AS part RETURN part
  UNION ALL
  MATCH (named:Gpu) WHERE named.names CONTAINS word
  MATCH (named)<-[:ON_GPU]-(part) RETURN part
}
MATCH (part)<-[:OF|ON|IN]-(node)
