CREATE CONSTRAINT leader_piece_id IF NOT EXISTS FOR (node:LeaderPiece) REQUIRE node.id IS UNIQUE
