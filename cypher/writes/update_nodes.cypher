// Fills in placeholders and replaces derived values.
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
SET node += row[1]
