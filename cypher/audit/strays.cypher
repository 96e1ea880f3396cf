// Nodes that no key leads to, and relationships from nodes that have none. $keyOf names each label's key.
// plan: scans every node, which is what an audit is for
MATCH (node)
WITH node, labels(node) AS labels
WITH node, labels, node[coalesce($keyOf[labels[0]], '')] AS key
WHERE size(labels) <> 1
  OR CASE WHEN labels[0] IN $unlinked THEN EXISTS { (node)-->() } ELSE NOT coalesce(key > '', false) END
RETURN labels, coalesce(toStringOrNull(key), elementId(node))
LIMIT $limit
