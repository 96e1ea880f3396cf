MATCH (finding:Finding)
WHERE finding.id > $low AND finding.id < $high AND {{current}}
RETURN count(finding)
