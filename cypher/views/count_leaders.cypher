// The rows that have begun less those that have ended, so that none is opened.
// plan: scans the leaders' categories, of which there are few
MATCH (category:LeaderCategory)
WHERE {{condition}}
RETURN sum(COUNT {
  MATCH (leader:Leader) USING INDEX leader:Leader(category, id, since)
  WHERE leader.category = category.id AND leader.id > '' AND leader.since < $at
} - COUNT {
  MATCH (leader:Leader) USING INDEX leader:Leader(category, until)
  WHERE leader.category = category.id AND leader.until < $at
})
