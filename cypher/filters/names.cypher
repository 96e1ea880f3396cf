// The names of the run's implementation, project, operation and GPU.
reduce(names = '', more IN [(node)-[:OF]->(part) WHERE part.heldAt < at | {{own}}]
  + [(node)-[:OF|ON|IN]->(part)-[:PART_OF|INSTANCE_OF|ON_GPU]->(named) WHERE part.heldAt < at
    | CASE WHEN coalesce(named.heldAt, named.at) < at AND (named.slug IS NULL OR named.slug IN split({{projects}}, ' '))
      THEN {{named}} END]
  | names + coalesce(more, ''))
