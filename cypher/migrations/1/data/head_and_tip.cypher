// Readers follow the Head. Writers lock and extend the Tip, then raise the Head to it.
MERGE (head:Head {id: 0}) ON CREATE SET head.size = 0, head.epoch = $epoch, head.origin = $origin
MERGE (tip:Tip {id: 0}) ON CREATE SET tip.size = 0, tip.epoch = $epoch, tip.micros = 0, tip.counts = '{}'
