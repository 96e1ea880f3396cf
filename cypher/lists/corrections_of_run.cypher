// Corrections of the run itself and of everything that it rests on.
MATCH (parent)-[step:OF|UNDER|IN|READ_FROM]->{0,1}()-[:SENT_BY]->{0,1}()<-[:CORRECTS]-(node)
WHERE node.at < at AND all(each IN step WHERE coalesce(each.at, 0) < at)
WITH DISTINCT node
