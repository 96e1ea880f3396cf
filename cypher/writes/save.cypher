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
{{edges}}
