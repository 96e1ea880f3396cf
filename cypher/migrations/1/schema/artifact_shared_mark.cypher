CREATE INDEX artifact_shared_mark IF NOT EXISTS FOR (node:Artifact) ON (node.sharedMark)
