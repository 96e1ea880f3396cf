// The rows that have begun less those that have ended, so that none is opened. Binds `value` and `runs`.
// plan: scans the leaders' categories, of which there are few
MATCH (category:LeaderCategory)
WHERE {{condition}}
CALL (*) {
  MATCH (leader:Leader) USING INDEX leader:Leader(category, id, since, runCategory, project)
  WHERE leader.category = category.id AND leader.id > '' AND leader.since < at
    AND leader.runCategory IS NOT NULL AND leader.project IS NOT NULL AND {{rows}}
  RETURN {{by}} AS value, count(*) AS change
  UNION ALL
  MATCH (leader:Leader) USING INDEX leader:Leader(category, until, runCategory, project)
  WHERE leader.category = category.id AND leader.until < at
    AND leader.runCategory IS NOT NULL AND leader.project IS NOT NULL AND {{rows}}
  RETURN {{by}} AS value, -count(*) AS change
}
WITH value, sum(change) AS runs
