// A token whose actor is not in the log is left out.
UNWIND $rows AS row
MATCH (:Actor {id: row.actor})
MERGE (token:Token {hash: row.hash})
SET token.actor = row.actor, token.role = row.role, token.sources = row.sources, token.createdAt = row.createdAt
