UNWIND $numbers AS number
MATCH (piece:LeaderPiece {id: toString(number)})
RETURN collect([number, piece.{{part}}])
