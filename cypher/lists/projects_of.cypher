MATCH (parent)-[:PART_OF]->(node)
WHERE {{holds}}
