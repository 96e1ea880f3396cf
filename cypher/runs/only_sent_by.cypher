// Whether the run has an origin from this actor, and no other whose snapshot and sender stand.
all(senders IN [[({{run}})-[read:READ_FROM]->(file) WHERE read.at < {{at}} | CASE
  WHEN file.sender = {{actor}} THEN true
  WHEN all(toggles IN [file.retractions] + [(file)-[:SENT_BY]->(other) | other.retractions]
    WHERE size([toggle IN coalesce(toggles, []) WHERE toggle < {{at}}]) % 2 = 0) THEN false
END]] WHERE any(own IN senders WHERE coalesce(own, false)) AND all(own IN senders WHERE coalesce(own, true)))
