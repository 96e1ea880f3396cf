// The groups whose leader rests on one node, and those with a rivalled leader and another run that does.
MATCH (node:{{label}} { {{key}}: $key})
{{rests}}
MATCH (run)-[:COMPARED_IN]->(group)
WITH group.seq AS seq, collect(run.at) AS runs
MATCH (leader:Leader)
WHERE leader.id STARTS WITH right('0000000000' + toString(seq), 10) AND {{current}}
WITH seq, leader, leader.run IN runs AS lost
WHERE lost OR EXISTS { MATCH (category:LeaderCategory {id: leader.category}) WHERE category.rivalled }
RETURN seq, leader.run, lost
