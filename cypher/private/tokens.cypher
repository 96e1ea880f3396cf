// plan: scans and sorts the tokens, all of which it returns
MATCH (token:Token)
MATCH (actor:Actor {id: token.actor})
RETURN token { .hash, .actor, .role, .sources, .createdAt }, actor.name, actor.lookup, actor.at, actor.erasedAt
ORDER BY token.createdAt
