// What `find_nodes` left out of these nodes.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
RETURN collect(node { .manifest, .title, .names })
