// How many attestations have each digest as their subject, and how many as an ancestor.
UNWIND $digests AS digest
RETURN digest,
  COLLECT {
    MATCH (node:Attestation)
    USING INDEX node:Attestation(subject, at)
    WHERE node.subject = digest AND node.at >= 0
    RETURN node.place ORDER BY node.subject DESC, node.at DESC LIMIT 1
  },
  COLLECT {
    MATCH ()-[descent:DESCENDS_FROM]->()
    USING INDEX descent:DESCENDS_FROM(ancestor, at)
    WHERE descent.ancestor = digest AND descent.at >= 0
    RETURN descent.place ORDER BY descent.ancestor DESC, descent.at DESC LIMIT 1
  }
