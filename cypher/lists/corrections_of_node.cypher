MATCH (parent)<-[:CORRECTS]-(node) WHERE node.at < at
