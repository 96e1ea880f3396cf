// The runs with these fingerprints that repeat no other.
UNWIND $fingerprints AS fingerprint
MATCH (run:Run {fingerprint: fingerprint})
WHERE run.repeatMark IS NULL
RETURN fingerprint, run.at
