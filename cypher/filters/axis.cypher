// The size of `workload` along `axis`: its own, or else its operation's constant. Null if it has none.
toInteger(split(split(
  CASE WHEN workload.heldAt < at THEN coalesce(workload.sizes, '')
    + coalesce([(workload)-[:INSTANCE_OF]->(computed) WHERE computed.heldAt < at | computed.sizes][0], '') END,
  ' ' + axis.name + '=')[1], ' ')[0])
