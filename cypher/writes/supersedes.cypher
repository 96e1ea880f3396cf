// Whether $run already supersedes $other, directly or through other runs.
MATCH (other) WHERE elementId(other) = $other
RETURN EXISTS { MATCH (other)<-[:SUPERSEDES*]-(run) WHERE elementId(run) = $run }
