CREATE CONSTRAINT environment_digest IF NOT EXISTS FOR (node:Environment) REQUIRE node.digest IS UNIQUE
