CREATE CONSTRAINT operation_digest IF NOT EXISTS FOR (node:Operation) REQUIRE node.digest IS UNIQUE
