// Which of the runs at these positions rest on one node.
MATCH (node:{{label}} { {{key}}: $key})
UNWIND $runs AS position
MATCH (run:Run {at: position})
WHERE EXISTS { {{rests}} }
RETURN collect(position)
