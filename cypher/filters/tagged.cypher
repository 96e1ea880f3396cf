// plan: scans the operations, since no index holds the items of a list
MATCH (named:Operation)
WHERE {{tagged}}
MATCH (named)<-[:INSTANCE_OF]-(workload)
