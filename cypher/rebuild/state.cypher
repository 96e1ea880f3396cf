// Locks out writers and other rebuilds, and then reads how far the log and any unfinished rebuild have come.
// plan: scans for the Tip, which the writers of format 1 lock in place of the LogEnd
MATCH (head:Head {id: 0})
WITH head, COLLECT { MATCH (tip:Tip) RETURN tip } + COLLECT { MATCH (logEnd:LogEnd {id: 0}) RETURN logEnd } AS ends
FOREACH (each IN [head] + ends | SET each.locked = true REMOVE each.locked)
WITH head, ends[0] AS logEnd
RETURN coalesce(logEnd.size, head.size), logEnd.frontier, logEnd.kept,
  coalesce(logEnd.clearedFor = $format, false), logEnd.rebuildPlace, timestamp() - logEnd.rebuildSeen
