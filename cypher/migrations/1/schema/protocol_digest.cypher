CREATE CONSTRAINT protocol_digest IF NOT EXISTS FOR (node:Protocol) REQUIRE node.digest IS UNIQUE
