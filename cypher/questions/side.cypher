// The ranked runs of one side of a speedup, for each group and kernel. `values` are in the order of `positions`.
{{runs}}
WITH node LIMIT $most
WITH collect(node) AS matching
CALL (*) {
  UNWIND CASE WHEN size(matching) < $most THEN matching ELSE [] END AS node
  WITH node WHERE {{ranked}}
  {{chosen}}
  MATCH (compared:ComparisonGroup {id: id})
  WHERE compared.direction IS NOT NULL
  RETURN collect([id, kernel, compared.unit, positions, values]) AS found
}
WITH CASE WHEN size(matching) < $most THEN found END AS side
