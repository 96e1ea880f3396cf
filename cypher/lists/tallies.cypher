// plan: scans the tallies: one per protocol, environment, source, status, family and evidence level that occur together
MATCH (tally:Tally)
WHERE {{conditions}}
