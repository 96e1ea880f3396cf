// Writes first and reads after, so that what is read is read under the lock.
// The time is Neo4j's, so that all writers go by one clock.
MATCH (logEnd:LogEnd {id: 0})
SET logEnd.locked = true
REMOVE logEnd.locked
SET logEnd.rebuildSeen = CASE WHEN logEnd.rebuilder IS NOT NULL THEN timestamp() END
WITH logEnd, datetime.realtime() AS now
RETURN logEnd.size, logEnd.frontier, coalesce(logEnd.counts, '{}'), logEnd.epoch,
  now.epochSeconds * 1000000 + now.microsecond, COLLECT { MATCH (head:Head {id: 0}) RETURN head.mirrorOf }[0],
  logEnd.backlog, logEnd.rebuilder
