// Everything about the nodes with these keys. $keyOf names each label's key.
UNWIND $keys AS key
MATCH (node:{{label}} { {{key}}: key})
RETURN collect([key, properties(node),
  [(node)-[edge]->(end) |
    [type(edge), labels(end)[0], coalesce(toStringOrNull(end[coalesce($keyOf[labels(end)[0]], 'id')]), ''), properties(edge)]]])
