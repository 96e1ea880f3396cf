MATCH (node)<-[:SENT_BY]-()<-[:READ_FROM]-(run:Run)
WHERE {{only}}
