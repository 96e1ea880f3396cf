CREATE CONSTRAINT ranking_piece_id IF NOT EXISTS FOR (node:RankingPiece) REQUIRE node.id IS UNIQUE
