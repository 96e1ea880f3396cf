CREATE CONSTRAINT report_digest IF NOT EXISTS FOR (node:Report) REQUIRE node.digest IS UNIQUE
