// The relationships that start at each of these nodes. $keyOf names each label's key.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
RETURN collect([(node)-[edge]->(end) | [type(edge), labels(end)[0], end[$keyOf[labels(end)[0]]], edge { .at, .fact }]])
