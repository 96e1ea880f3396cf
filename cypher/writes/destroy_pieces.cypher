// Some pieces of these files. With $ifErased, not of one whose bytes a snapshot that is not erased holds.
UNWIND $digests AS digest
WITH digest WHERE NOT ($ifErased AND EXISTS { MATCH (node:Snapshot {digest: digest}) WHERE node.erasedAt IS NULL })
MATCH (piece:FilePiece) USING INDEX piece:FilePiece(id)
WHERE piece.id STARTS WITH digest + '/'
WITH piece LIMIT $limit
DELETE piece
RETURN count(*)
