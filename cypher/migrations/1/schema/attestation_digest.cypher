CREATE CONSTRAINT attestation_digest IF NOT EXISTS FOR (node:Attestation) REQUIRE node.digest IS UNIQUE
