// A backlog is left to the next write, so that a command which only reads does not wait for it.
MATCH (head:Head {id: 0}), (tip:Tip {id: 0})
RETURN head.size < tip.size AND tip.backlog IS NULL
