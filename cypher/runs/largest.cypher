// plan: sorts the counts
{{counted}}
WITH value, runs WHERE runs > 0
WITH value, runs ORDER BY runs DESC, value LIMIT $limit
