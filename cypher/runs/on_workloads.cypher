// plan: sorts one page from each workload
{{workloads}}
WITH * WHERE {{chosen}}
CALL (*) {
  MATCH (node:Run)
  USING INDEX node:Run(workloadAt, order, at)
  WHERE node.workloadAt = workload.at AND {{conditions}}
  RETURN node {{limit}}
}
