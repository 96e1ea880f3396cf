MATCH (node:Report)
USING INDEX node:Report(seq)
WHERE node.seq > $after AND node.at < at AND coalesce(node.resolvedAt, at) >= at
