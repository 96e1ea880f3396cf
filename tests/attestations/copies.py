"""A store's log and its people's part of the graph, as values to compare."""

from graph_api.store.db.segments import leaves_in

_LABELS = "Actor|SigningKey|Attestation|Report|Correction|Token"


async def leaves_of(database):
    rows = await database.rows("MATCH (segment:LogSegment) RETURN segment.leaves ORDER BY segment.start", {})
    return [leaf for [segment] in rows for leaf in leaves_in(segment)]


async def graph_of(database):
    nodes = f"""MATCH (node:{_LABELS}) OPTIONAL MATCH (node)-[edge]->(end)
      WITH *, coalesce(node.digest, node.id, node.hash) AS key, coalesce(end.digest, end.id) AS other
      RETURN properties(node), type(edge) AS type, properties(edge), other ORDER BY key, type, other"""
    runs = "MATCH (run:Run) RETURN run.digest, run.runners, run.states ORDER BY run.digest"
    return await database.rows(nodes, {}), await database.rows(runs, {})
