// Binds as `named` each record with a later wording whose names hold a word.
MATCH (later:Wording) USING TEXT INDEX later:Wording(names) WHERE later.names CONTAINS {{word}}
MATCH (later)-[:REWORDS]->(named)
