// The nodes that each value leads to, without the long texts that no write needs.
UNWIND $values AS value
MATCH (node:{{label}})
USING INDEX SEEK node:{{label}}({{index}})
WHERE {{conditions}}
RETURN collect([elementId(node), node { .*, manifest: null, title: null, names: null, envelope: null, top: null }])
