// The groups that hold a run which rests on one node.
MATCH (node:{{label}} { {{key}}: $key})
{{reach}}
WITH DISTINCT group
WHERE group.at < $at
RETURN collect([group.seq, group.id])
