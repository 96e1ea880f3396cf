// Every run of these groups, for a position that their summaries do not cover.
UNWIND $groups AS id
MATCH (:ComparisonGroup {id: id})<-[:COMPARED_IN]-(node)
WHERE node.at < $at
RETURN id, collect({ {{properties}} })
