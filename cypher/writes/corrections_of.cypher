// Every correction of one node, oldest first.
MATCH (target)<-[:CORRECTS]-(correction) WHERE elementId(target) = $target
RETURN correction.fact, correction.kind, correction.digest, correction.by
ORDER BY correction.at
