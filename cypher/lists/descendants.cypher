// plan: sorts the responses below one attestation
MATCH (parent)<-[:RESPONDS_TO*]-(node)
WHERE node.at >= $start AND node.at < at
