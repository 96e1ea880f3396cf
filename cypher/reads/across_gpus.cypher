// Each group of these workloads, with its stored count and its GPU.
UNWIND $workloads AS digest
MATCH (:Workload {digest: digest})<-[:FOR_WORKLOAD]-(group)
WHERE group.at < $at
OPTIONAL MATCH (group)-[:FOR_ENVIRONMENT]->(environment)-[:ON_GPU]->(gpu)
WHERE environment.heldAt < $at
RETURN digest, gpu.key, group.seq, group.id, group.runCount
