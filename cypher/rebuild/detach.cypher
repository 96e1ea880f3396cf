// Deletes some relationships of some nodes. One node can have more than a transaction may hold.
// plan: scans for the first nodes that are left
MATCH (node:{{labels}})
WITH node LIMIT $nodes
WITH collect(node) AS nodes
CALL (nodes) {
  UNWIND nodes AS node
  MATCH (node)-[edge]-()
  WITH edge LIMIT $edges
  DELETE edge
  RETURN count(*) AS edges
}
RETURN [node IN nodes | elementId(node)], edges
