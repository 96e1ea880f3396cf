// plan: scans the leaders' categories, of which there are few, and sorts one page from each
MATCH (category:LeaderCategory)
WHERE {{condition}}
CALL (category) {
  MATCH (leader:Leader)
  USING INDEX leader:Leader(category, id, since, runCategory, project)
  WHERE leader.category = category.id AND leader.id > $start AND {{current}}
    AND leader.runCategory IS NOT NULL AND leader.project IS NOT NULL
  RETURN leader ORDER BY leader.category, leader.id LIMIT $limit
}
WITH leader ORDER BY leader.id LIMIT $limit
RETURN leader.id, leader.run
