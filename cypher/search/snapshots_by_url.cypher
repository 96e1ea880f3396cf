MATCH (node:Snapshot {urlKey: $urlKey})
WHERE node.at < at
