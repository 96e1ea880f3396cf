UNWIND $positions AS position
MATCH (run:Run {at: position})
RETURN collect(run.digest)
