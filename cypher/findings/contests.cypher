// The attestations that speak against a run, each with its key's compromises.
{{match}}
WHERE attestation.at < $at AND attestation.kind IN $kinds AND coalesce(attestation.outcome, '') <> 'PASSED'
OPTIONAL MATCH (attestation)-[:SIGNED_WITH]->(key)
RETURN run { .digest, .group, .at, .value, .unit }, attestation { .author, .at, .withdrawnAt, hidings: {{hidings}} },
  CASE WHEN key IS NULL THEN [] ELSE {{compromises}} END
