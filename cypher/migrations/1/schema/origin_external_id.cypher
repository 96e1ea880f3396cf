CREATE INDEX origin_external_id IF NOT EXISTS FOR ()-[origin:READ_FROM]-() ON (origin.externalId)
