// Whether the run has a rank, if its group has a `direction`: `exclusions` of policy/ranking.py.
// The division fails on a timeline that a commit is moving, and the read is then repeated.
({{run}}.at < at AND {{run}}.status = 'passed' AND coalesce({{run}}.value, 0) > 0 AND
  coalesce(last([entry IN {{run}}.states WHERE entry < at * 256]), 0) % 16 / sign(coalesce(size({{run}}.states), 0)) < 4)
