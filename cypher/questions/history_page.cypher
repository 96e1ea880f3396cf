// plan: sorts the kernel's runs in one group
{{history}} AND node.order > $after
WITH node ORDER BY node.order LIMIT $limit
