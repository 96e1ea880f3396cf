// Every index but the two that Neo4j keeps of labels and relationship types.
SHOW INDEXES YIELD name, labelsOrTypes, properties, type, entityType, owningConstraint, state
WHERE type <> 'LOOKUP'
RETURN name, labelsOrTypes[0], properties, type, entityType, owningConstraint, state = 'FAILED'
