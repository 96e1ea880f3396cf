// What the nodes that entered the log at $since or later hold outside it.
// plan: scans a label, once in a backup
MATCH (node:{{label}}) WHERE node.at >= $since
RETURN node.{{key}}, node { {{properties}} }
