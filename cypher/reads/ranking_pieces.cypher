// `places` is the start of `data`, where a piece is large enough for that to be worth keeping.
UNWIND $ids AS id
MATCH (piece:RankingPiece {id: id})
RETURN collect([id, CASE WHEN $members THEN piece.data ELSE coalesce(piece.places, piece.data) END])
