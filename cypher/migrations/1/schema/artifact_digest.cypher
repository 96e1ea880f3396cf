CREATE CONSTRAINT artifact_digest IF NOT EXISTS FOR (node:Artifact) REQUIRE node.digest IS UNIQUE
