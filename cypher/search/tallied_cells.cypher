{{match}}
OPTIONAL MATCH (host:Environment {digest: tally.environment})-[:ON_GPU]->(gpu)
WHERE host.heldAt < at
WITH [gpu.model, tally.source, tally.family, tally.{{property}}] AS cell
