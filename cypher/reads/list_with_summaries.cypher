// Ends a list whose runs need their ranks: each group's summary comes once, however many rows share it.
WITH collect({{row}}) AS rows, {{groups}} AS ids
RETURN [rows, COLLECT { UNWIND ids AS id MATCH (group:ComparisonGroup {id: id}) RETURN [id, group.summary] }]
