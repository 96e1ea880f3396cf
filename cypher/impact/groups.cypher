// The groups that hold a run which rests on one node.
MATCH (node:{{label}} { {{key}}: $key})
{{rests}}
MATCH (run)-[:COMPARED_IN]->(group)
RETURN collect(DISTINCT group.seq)
