// The frame of every composed read: several requests of one shape, each at its own position, in one round trip.
MATCH (head:Head {id: 0})
WITH head.size AS size, head.cacheEpoch AS epoch
CALL (size) {
  UNWIND $requests AS request
  WITH request, coalesce(request.at, size) AS at
  {{lists}}
  RETURN collect([request.number{{columns}}]) AS answers
}
CALL () {
  MATCH ()-[:REWORDS]->()
  RETURN count(*) AS wordings
}
RETURN size, epoch, answers, wordings
