// A group lists its records after the position from which they hold. Before that, `record_history` of policy/ranking.py
// is put to the run itself.
any(compared IN [(node)-[:COMPARED_IN]->(found) | found] WHERE all(records IN [compared.recordRuns] WHERE
  CASE WHEN records[0] < at THEN node.at IN tail(records)
  WHEN compared.direction IS NOT NULL AND {{ranked}} THEN NOT EXISTS {
    MATCH (compared)<-[:COMPARED_IN]-(rival)
    WHERE rival.observed <= node.observed AND rival.value * compared.direction <= node.value * compared.direction
      AND (rival.observed < node.observed OR rival.value <> node.value OR rival.digest < node.digest) AND {{rival}}
  } ELSE false END))
