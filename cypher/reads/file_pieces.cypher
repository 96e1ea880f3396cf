UNWIND $ids AS id
MATCH (piece:FilePiece {id: id})
RETURN id, piece.data
