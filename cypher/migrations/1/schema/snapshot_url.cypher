CREATE INDEX snapshot_url IF NOT EXISTS FOR (node:Snapshot) ON (node.urlKey)
