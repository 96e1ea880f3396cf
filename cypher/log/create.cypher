// Readers follow the Head. Writers lock and extend the LogEnd, then raise the Head to it.
MERGE (head:Head {id: 0}) ON CREATE SET head += {size: 0, cacheEpoch: $epoch, origin: $origin, format: $format}
MERGE (logEnd:LogEnd {id: 0}) ON CREATE SET logEnd += {size: 0, epoch: $epoch}
