// Read under the writers' lock. The counts come from the count store.
MATCH (head:Head {id: 0})
RETURN head.size, COUNT { (:LogSegment) }, COUNT { (:Head) } + COUNT { (:LogEnd) }
