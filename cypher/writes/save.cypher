// All of a transaction's changes. A relationship gives its ends by their places among the created and stored nodes.
CALL () {
  UNWIND $created AS row
  CREATE (node:$(row[0]))
  SET node = row[1]
  RETURN collect(node) AS created
}
CALL () {
  UNWIND $stored AS row
  MATCH (node) WHERE elementId(node) = row[0]
  SET node += row[1]
  RETURN collect(node) AS stored
}
WITH created + stored AS nodes
UNWIND $edges AS alike
UNWIND alike[1] AS row
WITH alike[0] AS type, nodes[row[0]] AS start, nodes[row[1]] AS end, row[2] AS properties
CREATE (start)-[edge:$(type)]->(end)
SET edge += coalesce(properties, {})
