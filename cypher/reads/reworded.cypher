// From Neo4j's counts alone. One of these for each label makes the statement.
MATCH ()-[:REWORDS]->(:{{label}})
WITH count(*) AS wordings WHERE wordings > 0
RETURN '{{label}}' AS label
