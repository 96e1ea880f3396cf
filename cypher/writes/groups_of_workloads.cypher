UNWIND $nodes AS id
MATCH (workload)<-[:FOR_WORKLOAD]-(group) WHERE elementId(workload) = id
RETURN group.id, workload.digest,
  [(group)-[:FOR_PROTOCOL]->(node) | node.digest][0], [(group)-[:FOR_ENVIRONMENT]->(node) | node.digest][0]
