RETURN EXISTS { MATCH (:Snapshot {digest: $digest}) }
