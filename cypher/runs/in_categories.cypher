// The runs that arrived in each category and are still there, and those that have moved there.
// plan: scans the categories, of which there are few, and sorts one page from each
MATCH (category:Category)
WHERE {{categories}}
WITH *, category.id AS id, category.hasMoves IS NULL AS unmoved
CALL (*) {
  MATCH (node:Run)
  USING INDEX node:Run(category, order, at)
  WHERE node.category = id AND {{conditions}} AND CASE WHEN unmoved THEN true ELSE coalesce(node.movedAt, at) >= at END
  RETURN {{first}}
  UNION ALL
  MATCH (move:Move)-[:MOVES]->(node)
  USING INDEX move:Move(category, order)
  WHERE move.category = id AND move.order >= $low AND move.order < $high AND {{current}} AND {{conditions}}
  RETURN {{moved}}
}
