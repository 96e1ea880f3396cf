CREATE INDEX origin_url IF NOT EXISTS FOR ()-[origin:READ_FROM]-() ON (origin.urlKey)
