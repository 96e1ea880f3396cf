// Pieces are named by the file's digest, so writing one twice changes nothing.
UNWIND $pieces AS row
MERGE (piece:FilePiece {id: row[0]}) ON CREATE SET piece.data = row[1]
