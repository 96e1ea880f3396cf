UNWIND $ids AS id
MATCH (piece:RankingPiece {id: id})
RETURN id, piece.data
