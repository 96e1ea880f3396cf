// The type is written out: Community 5.26.0 to at least 5.26.3 gives every `$(type)` the first value that it saw.
FOREACH (row IN $edges[{{place}}] | FOREACH (start IN [nodes[row[0]]] | FOREACH (end IN [nodes[row[1]]] |
  CREATE (start)-[edge:{{type}}]->(end) SET edge += coalesce(row[2], {}))))
