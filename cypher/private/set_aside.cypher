// Keeps what these nodes hold outside the log, in the transaction that deletes them.
MATCH (node) WHERE elementId(node) IN $ids
CREATE (row:Private{{label}}) SET row = node { {{properties}}, key: node.{{key}} }
