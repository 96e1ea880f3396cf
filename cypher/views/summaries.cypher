UNWIND $groups AS id
MATCH (group:ComparisonGroup {id: id})
RETURN id, group.summary
