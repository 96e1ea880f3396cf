// The keys that an actor may sign with now. The write path asks again under its lock.
MATCH (:Actor {id: $actor})<-[:HELD_BY]-(key)
WHERE key.retiredAt IS NULL AND key.compromises IS NULL
RETURN key.publicKey
