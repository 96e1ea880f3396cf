WITH node.group AS id, null AS kernel, collect(node.at) AS positions, collect(node.value) AS values
