// A backlog is left to the next write, so that a command which only reads does not wait for it.
MATCH (head:Head {id: 0}), (logEnd:LogEnd {id: 0})
RETURN head.size < logEnd.size AND logEnd.backlog IS NULL
