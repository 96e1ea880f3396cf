// A chunk that a later write has replaced yields no row.
UNWIND $ids AS id
MATCH (node:RankingChunk {id: id})
