MATCH (node:Snapshot {digest: $digest})
RETURN CASE WHEN count(node) = count(node.erasedAt) THEN max(node.erasedAt) END
