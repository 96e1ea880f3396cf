// The log indexes of the changes whose target leads to a run, held by then, of this group and workload.
UNWIND $changes AS change
MATCH (node:{{label}} { {{key}}: change.target})
WHERE EXISTS {
  MATCH {{path}}
  WHERE run.at <= change.index
    AND ($group IS NULL OR run.group = $group)
    AND ($workload IS NULL OR head([(run)-[:ON]->(workload) | workload.digest]) = $workload)
}
RETURN change.index
