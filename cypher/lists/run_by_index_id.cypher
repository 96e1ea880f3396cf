MATCH (node:Run)-[origin:READ_FROM]->()
USING INDEX origin:READ_FROM(indexId)
WHERE origin.indexId = $id AND origin.at < at
WITH DISTINCT node LIMIT $limit
