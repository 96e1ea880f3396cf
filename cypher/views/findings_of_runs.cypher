// The findings in these runs, their groups, and what they rest on.
UNWIND $runs AS digest
MATCH (run:Run {digest: digest})
UNWIND [run] + [(run)-[:OF|ON|UNDER|IN|COMPARED_IN]->(part) | part]
  + [(run)-[:OF|ON]->(via)-[:INSTANCE_OF|IMPLEMENTS|HAS_ARTIFACT]->(part) WHERE via.heldAt < $at | part] AS node
WITH DISTINCT digest, node
MATCH (node)<-[:FOUND_IN]-(finding)
WHERE {{current}}
RETURN digest, finding.id, finding.details
