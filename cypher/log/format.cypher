// The stored format version; 0 for an empty database.
OPTIONAL MATCH (head:Head {id: 0})
RETURN coalesce(head.format, 0)
