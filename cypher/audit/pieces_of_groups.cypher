UNWIND $groups AS group
MATCH (piece:RankingPiece) WHERE piece.id STARTS WITH group + ':'
RETURN group, properties(piece), EXISTS { (piece)-->() }
