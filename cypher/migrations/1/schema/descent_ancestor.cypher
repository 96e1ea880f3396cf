CREATE INDEX descent_ancestor IF NOT EXISTS FOR ()-[descent:DESCENDS_FROM]-() ON (descent.ancestor, descent.at)
