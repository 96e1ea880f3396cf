// The nodes that a rebuild keeps have no relationships.
// plan: scans the relationships that are left once the graph is deleted
MATCH ()-[edge]->()
WITH edge LIMIT $edges
DELETE edge
RETURN count(*)
