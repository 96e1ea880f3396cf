// The size of the log that readers may see, and the value that changes when caches must be emptied.
MATCH (head:Head {id: 0})
RETURN head.size, head.epoch
