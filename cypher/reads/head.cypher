// The size of the log that readers may see, and the value that changes when caches must be emptied.
// There is no size during a rebuild.
MATCH (head:Head {id: 0})
RETURN head.size, head.cacheEpoch
