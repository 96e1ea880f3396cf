MATCH (parent)-[node:READ_FROM]->()
WHERE node.at < at
