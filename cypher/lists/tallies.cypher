// plan: scans the tallies: one per protocol, environment, source, status and family that occur together
MATCH (tally:Tally)
WHERE {{conditions}}
