// plan: sorts the parent's neighbours, which have no index of their own
{{match}}
WITH node WHERE node.at > $after
WITH node ORDER BY node.at {{direction}} LIMIT $limit
