MATCH (token:Token {hash: $hash})
RETURN token.actor, token.role
