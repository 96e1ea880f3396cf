// Each group with a ranked run that passes: those with the wanted shape, then the nearest, then those that lack an axis.
{{runs}}
WITH node WHERE {{ranked}}
WITH node.group AS id, collect(node.at) AS passing
MATCH (compared:ComparisonGroup {id: id})-[:FOR_WORKLOAD]->(workload)
WHERE compared.direction IS NOT NULL
WITH id, passing, compared.seq AS seq, [axis IN $near | [size IN [{{axis}}] |
  CASE WHEN size = axis.value THEN 0.0 WHEN size > 0 AND axis.value > 0 THEN abs(log(1.0 * size / axis.value)) END
][0]] AS distances
WITH id, passing, seq, all(each IN distances WHERE coalesce(each = 0, false)) AS exact,
  size([each IN distances WHERE each IS NULL]) AS lacking,
  round(reduce(sum = 0.0, each IN distances | sum + coalesce(each, 0)), 9) AS distance
WITH * ORDER BY exact DESC, lacking, distance, seq
