MATCH (node)-[descent:DESCENDS_FROM]->()
USING INDEX descent:DESCENDS_FROM(ancestor, at)
WHERE descent.ancestor = parent.digest AND descent.at >= $start AND descent.at < at
