UNWIND $digests AS digest
MATCH (node:Attestation {digest: digest})
RETURN digest, [(node)-[descent:DESCENDS_FROM]->() | descent.ancestor]
