// A guess at a page of the ranking. The summary decides; runs that the guess missed are read afterwards.
UNWIND parent.top[$start..$end] AS position
MATCH (node:Run {at: position})
WHERE position < at
