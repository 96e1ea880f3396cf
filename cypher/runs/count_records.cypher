// A group's list of records starts with the position from which it holds. Before that, each of its runs is asked.
// plan: scans the groups, which are far fewer than the runs
MATCH (holder:ComparisonGroup)
WITH holder, holder.recordRuns AS listed
WITH CASE WHEN listed[0] < at THEN size(listed) - 1
  ELSE size([(holder)<-[:COMPARED_IN]-(node) WHERE node.at < at AND {{set_record}} | 0]) END AS runs
