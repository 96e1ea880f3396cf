CREATE CONSTRAINT signing_key_digest IF NOT EXISTS FOR (node:SigningKey) REQUIRE node.digest IS UNIQUE
