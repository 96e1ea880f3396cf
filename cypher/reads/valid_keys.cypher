// The keys that an actor may sign with now.
MATCH (:Actor {id: $actor})<-[:HELD_BY]-(key)
WHERE key.retiredAt IS NULL AND key.compromises = []
RETURN key.publicKey
