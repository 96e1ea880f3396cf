// plan: sorts the parent's neighbours, which have no index of their own
{{match}} AND node.seq > $after
WITH node ORDER BY node.seq LIMIT $limit
