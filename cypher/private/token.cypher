// The holders of several requests' tokens, in the form that `reads/operation` answers in.
// It reads no wording, so it counts none.
MATCH (head:Head {id: 0})
RETURN head.size, head.cacheEpoch, COLLECT {
  UNWIND $requests AS request
  MATCH (token:Token {hash: request.hash})
  RETURN [request.number, token.actor, token.role, token.sources]
}, 0
