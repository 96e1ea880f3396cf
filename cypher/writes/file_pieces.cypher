// Pieces are named by the file's digest, so writing one twice changes nothing.
UNWIND $pieces AS row
WITH row WHERE $late OR NOT EXISTS { MATCH (node:Snapshot {digest: row[0]}) WHERE node.erasedAt IS NULL }
MERGE (piece:FilePiece {id: row[1]}) ON CREATE SET piece.data = row[2]
