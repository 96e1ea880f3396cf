// Few runs are quicker to reach and sort. Many are quicker to meet while walking an index in order, which the planner
// does only inside a subquery of its own.
WITH *, {{wide}} AS wide
CALL (*) {
  UNWIND CASE WHEN wide THEN [] ELSE [0] END AS gate
  {{reached}}
  RETURN node
  UNION ALL
  UNWIND CASE WHEN wide THEN [0] ELSE [] END AS gate
  CALL (*) {
    {{walked}}
    RETURN node
  }
  RETURN node
}
