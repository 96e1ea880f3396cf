// Whatever their position: their stamps say which ranking they belong to.
UNWIND $ids AS id
MATCH (node:RankingPiece {id: id})
