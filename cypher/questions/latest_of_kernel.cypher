// An implementation that is known only by digest is a kernel of its own.
MATCH (node)-[:OF]->(made)
WITH node.group AS id, max([node.order, node.at, node.value]) AS latest,
  CASE WHEN made.heldAt < at THEN made.operation + {{kernel}} ELSE made.digest END AS kernel
WITH id, kernel, [latest[1]] AS positions, [latest[2]] AS values
