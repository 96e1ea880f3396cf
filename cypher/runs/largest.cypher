// A run counts for each of its projects.
// plan: sorts the counts
{{counted}}
UNWIND split(value, ' ') AS slug
WITH slug AS value, sum(runs) AS runs
WITH value, runs WHERE runs > 0
WITH value, runs ORDER BY runs DESC, value LIMIT $limit
