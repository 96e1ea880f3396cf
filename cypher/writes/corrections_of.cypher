// Every correction of one node, oldest first.
MATCH (target)<-[:CORRECTS]-(correction) WHERE elementId(target) = $target
RETURN correction.fact, correction.kind, correction.digest
ORDER BY correction.at
