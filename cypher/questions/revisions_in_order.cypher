// Those without a run come last.
WITH parent AS own
{{revisions}}
CALL (*) {
  OPTIONAL MATCH (revision)<-[:OF]-(run) WHERE run.at < at
  RETURN min(run.order) AS first
}
WITH revision ORDER BY first, revision.at
