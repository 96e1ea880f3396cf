CREATE CONSTRAINT workload_digest IF NOT EXISTS FOR (node:Workload) REQUIRE node.digest IS UNIQUE
