// Responses too: each is ABOUT the run that its chain starts from.
MATCH (parent)<-[:ABOUT]-(node)
WHERE node.at < at
