// plan: scans the sources, of which there are few
MATCH (node:Source)
WHERE node.at < at
