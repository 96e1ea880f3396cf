CREATE CONSTRAINT snapshot_digest IF NOT EXISTS FOR (node:Snapshot) REQUIRE node.digest IS UNIQUE
