// The leaf hashes of the tiles that start at $tiles, and the hashes of the larger subtrees that end at $ends.
RETURN COLLECT {
  UNWIND $tiles AS first
  MATCH (segment:LogSegment) WHERE first < segment.end <= first + 256
  RETURN [segment.start, segment.hashes]
}, COLLECT {
  UNWIND $ends AS last
  MATCH (segment:LogSegment {end: last})
  RETURN [last, segment.subtrees]
}
