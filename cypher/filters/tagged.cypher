// plan: scans the operations, since no index holds the items of a list
MATCH (named:Operation)
WHERE $tag IN {{tags}}
MATCH (named)<-[:INSTANCE_OF]-(workload)
