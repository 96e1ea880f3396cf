// Through the group's runs if they are few, and otherwise through the kernel's.
MATCH (own)<-[:OF]-(parent)-[:COMPARED_IN]->(compared)
WHERE compared.direction IS NOT NULL
WITH own, compared, COUNT { (compared)<-[:COMPARED_IN]-() } > {{few}} AS wide
CALL (*) {
  UNWIND CASE WHEN wide THEN [] ELSE [0] END AS gate
  MATCH (compared)<-[:COMPARED_IN]-(node)
  WHERE any(revision IN [(node)-[:OF]->(made) | made] WHERE revision = own OR {{same}})
  RETURN node
  UNION ALL
  UNWIND CASE WHEN wide THEN [0] ELSE [] END AS gate
  {{revisions}}
  MATCH (revision)<-[:OF]-(node)
  WHERE node.group = compared.id
  RETURN node
}
WITH node WHERE {{ranked}}
