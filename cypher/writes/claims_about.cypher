// The attestations of one kind about each subject, with all that decides when they count.
UNWIND $subjects AS subject
MATCH (node:Attestation)
USING INDEX node:Attestation(subject, kind, at)
WHERE node.subject = subject AND node.kind = $kind AND node.at >= 0
OPTIONAL MATCH (node)-[:SIGNED_WITH]->(key)
RETURN subject, node { .author, .at, .withdrawnAt, .hidings, .outcome }, coalesce(key.compromises, [])
