CREATE CONSTRAINT correction_digest IF NOT EXISTS FOR (node:Correction) REQUIRE node.digest IS UNIQUE
