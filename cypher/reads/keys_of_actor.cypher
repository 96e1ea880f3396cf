// Retired and compromised keys too, so that a statement in the log can be sent again. The write path refuses new ones.
MATCH (:Actor {id: $actor})<-[:HELD_BY]-(key)
RETURN key.publicKey
