// Some pieces of a file, unless a snapshot that is not erased holds the same bytes.
MATCH (piece:FilePiece) USING INDEX piece:FilePiece(id)
WHERE piece.id STARTS WITH $digest AND NOT EXISTS { MATCH (node:Snapshot {digest: $digest}) WHERE node.erasedAt IS NULL }
WITH piece LIMIT $limit
DELETE piece
RETURN count(*)
