MATCH (node) WHERE elementId(node) IN $ids
DETACH DELETE node
