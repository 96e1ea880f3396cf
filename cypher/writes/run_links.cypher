// What each of these runs rests on, and each of its origins.
UNWIND $nodes AS id
MATCH (run) WHERE elementId(run) = id
RETURN collect([
  run.digest,
  [(run)-[:OF]->(node) | node.digest][0], [(run)-[:ON]->(node) | node.digest][0],
  [(run)-[:UNDER]->(node) | node.digest][0], [(run)-[:IN]->(node) | node.digest][0],
  [(run)-[origin:READ_FROM]->(node) | [origin.at, node.digest]]
])
