CREATE CONSTRAINT implementation_digest IF NOT EXISTS FOR (node:Implementation) REQUIRE node.digest IS UNIQUE
