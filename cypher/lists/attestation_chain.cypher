// Whatever is above a visible attestation is older, so it is visible too.
MATCH (parent)-[:RESPONDS_TO*0..]->(node)
