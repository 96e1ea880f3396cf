CREATE INDEX origin_index_id IF NOT EXISTS FOR ()-[origin:READ_FROM]-() ON (origin.indexId)
