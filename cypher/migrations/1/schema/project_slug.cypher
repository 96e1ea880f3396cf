CREATE CONSTRAINT project_slug IF NOT EXISTS FOR (node:Project) REQUIRE node.slug IS UNIQUE
