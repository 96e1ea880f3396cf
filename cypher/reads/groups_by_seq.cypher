UNWIND $seqs AS seq
MATCH (group:ComparisonGroup {seq: seq})
RETURN seq, group.id
