// The first key to be offered signs the log. Locks before it reads.
MATCH (head:Head {id: 0})
SET head.locked = true
REMOVE head.locked
WITH head
SET head.verifierKey = coalesce(head.verifierKey, $key)
RETURN head.verifierKey
