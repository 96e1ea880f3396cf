// plan: sorts the runs that the traversal reaches, which have no index in common
CALL (*) {
  {{reach}}
  RETURN DISTINCT node
}
WITH * WHERE {{conditions}}
